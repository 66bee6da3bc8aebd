app: App {
    labels.tier = "prod"
}
