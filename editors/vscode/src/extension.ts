import * as vscode from "vscode";
import { RenderView } from "./render";
import { isServed, Server } from "./server";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server());
  const view = new RenderView(server);
  const startIfNeeded = (): void => {
    if (vscode.workspace.textDocuments.some(isServed)) void server.client();
  };
  const applySettings = (): void => void server.stop().then(startIfNeeded);
  context.subscriptions.push(
    ...view.register(),
    vscode.commands.registerCommand("crosscheck.showRender", () => view.show()),
    // The server's code lenses name this one.
    vscode.commands.registerCommand("crosscheck.render", (uri: string, example: string) => view.showExample(uri, example)),
    vscode.commands.registerCommand("crosscheck.chooseExample", () => view.chooseExample()),
    vscode.commands.registerCommand("crosscheck.restart", () => server.restart()),
    vscode.workspace.onDidOpenTextDocument(startIfNeeded),
    vscode.workspace.onDidGrantWorkspaceTrust(applySettings),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("crosscheck")) applySettings();
    }),
  );
  startIfNeeded();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
