schema App:
    image: str
    replicas: int = option("replicas") or 1
    labels?: {str:str}

app: App {
    image = "registry.example.org/shop/web:1.4.2"
}
