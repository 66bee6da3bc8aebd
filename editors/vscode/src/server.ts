import { homedir } from "node:os";
import { basename, isAbsolute } from "node:path";
import * as vscode from "vscode";
import { type Executable, LanguageClient } from "vscode-languageclient/node";

/** By name, since the language of a file depends on which other extensions are installed. */
export const servedFiles = [
  { scheme: "file", pattern: "**/*.{k,yaml,yml,YAML,YML,gotmpl,tmpl,tpl}" },
  { scheme: "file", pattern: "**/kcl.mod" },
];

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(servedFiles, document) > 0;
}

/** Both settings have the scope `machine`, so VS Code takes neither from a workspace. */
function executable(): Executable {
  const settings = vscode.workspace.getConfiguration("crosscheck");
  const command = settings.get("path", "crosscheck");
  if (!isAbsolute(command) && basename(command) !== command) {
    throw new Error("crosscheck.path must be an absolute path, or a name on PATH");
  }
  const flags = settings.get<string[]>("arguments", []);
  const allowed = vscode.workspace.isTrusted ? flags : flags.filter((flag) => flag === "--offline");
  // In the workspace's folder, a relative flag or entry of PATH would name the workspace's files.
  return { command, args: ["lsp", ...allowed], options: { cwd: homedir() } };
}

/** One `crosscheck lsp`, which starts when it is first needed. */
export class Server {
  private readonly output = vscode.window.createOutputChannel("crosscheck", { log: true });
  private started: Promise<LanguageClient | undefined> | undefined;

  /** Undefined if it could not start, which the user has been told. */
  client(): Promise<LanguageClient | undefined> {
    return (this.started ??= this.start());
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.client();
  }

  async stop(): Promise<void> {
    const stopping = this.started;
    this.started = undefined;
    const client = await stopping;
    if (client?.isRunning()) await client.stop();
  }

  private async start(): Promise<LanguageClient | undefined> {
    try {
      const client = new LanguageClient("crosscheck", executable(), {
        documentSelector: servedFiles,
        outputChannel: this.output,
      });
      await client.start();
      return client;
    } catch (error) {
      void vscode.window.showErrorMessage(
        `crosscheck did not start. Install it, or set crosscheck.path in your user settings. ${String(error)}`,
      );
      return undefined;
    }
  }
}
