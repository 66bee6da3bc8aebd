import * as vscode from "vscode";
import { RequestType } from "vscode-languageclient/node";
import { isServed, type Server } from "./server";

interface RenderParams {
  textDocument: { uri: string };
  example?: string | undefined;
}

interface Render {
  example: string;
  examples: string[];
  yaml: string;
}

const renderRequest = new RequestType<RenderParams, Render | null, void>("crosscheck/render");
const viewUri = vscode.Uri.parse("crosscheck-render:/render.yaml");
const pauseMilliseconds = 150;

function comment(text: string): string {
  return text.replace(/^/gm, "# ") + "\n";
}

/** A read-only document with the render of the file that was last active. */
export class RenderView implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  /** By the URI of the source. */
  private readonly chosenExamples = new Map<string, string>();
  private source: vscode.Uri | undefined;
  private pause: NodeJS.Timeout | undefined;

  constructor(private readonly server: Server) {}

  register(): { dispose(): unknown }[] {
    const refreshSoon = (): void => {
      clearTimeout(this.pause);
      this.pause = setTimeout(() => {
        this.changed.fire(viewUri);
      }, pauseMilliseconds);
    };
    const follow = (editor: vscode.TextEditor | undefined): void => {
      if (editor === undefined || !isServed(editor.document)) return;
      this.source = editor.document.uri;
      refreshSoon();
    };
    follow(vscode.window.activeTextEditor);
    return [
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(viewUri.scheme, this),
      vscode.window.onDidChangeActiveTextEditor(follow),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isServed(document)) refreshSoon();
      }),
      // New findings are the sign that a file changed on disk, or that a schema arrived.
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.some((uri) => uri.scheme === "file")) refreshSoon();
      }),
    ];
  }

  async show(): Promise<void> {
    await vscode.window.showTextDocument(viewUri, {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
  }

  async showExample(uri: string, example: string): Promise<void> {
    this.source = vscode.Uri.parse(uri);
    this.chosenExamples.set(this.source.toString(), example);
    this.changed.fire(viewUri);
    await this.show();
  }

  async chooseExample(): Promise<void> {
    const source = this.source?.toString();
    const examples = (await this.render())?.examples ?? [];
    const chosen = await vscode.window.showQuickPick(examples, { placeHolder: "The example to render" });
    if (source === undefined || chosen === undefined) return;
    this.chosenExamples.set(source, chosen);
    this.changed.fire(viewUri);
  }

  /** VS Code cancels an older call when it makes a new one. */
  async provideTextDocumentContent(_uri: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    try {
      const render = await this.render(token);
      return render === null ? comment("No example renders this file.") : comment(render.example) + render.yaml;
    } catch (error) {
      return comment(error instanceof Error ? error.message : String(error));
    }
  }

  private async render(token?: vscode.CancellationToken): Promise<Render | null> {
    const uri = this.source?.toString();
    if (uri === undefined) return null;
    const client = await this.server.client();
    if (client === undefined) throw new Error("crosscheck is not running.");
    return client.sendRequest(renderRequest, { textDocument: { uri }, example: this.chosenExamples.get(uri) }, token);
  }
}
