// Starts `toad lsp`, which does everything but the highlighting.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const settings = vscode.workspace.onDidChangeConfiguration(async (change) => {
    if (change.affectsConfiguration("toad.path")) {
      await deactivate();
      await start();
    }
  });
  context.subscriptions.push(settings);
  await start();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
  client = undefined;
}

async function start(): Promise<void> {
  const command = vscode.workspace.getConfiguration("toad").get<string>("path") || "toad";
  client = new LanguageClient(
    "toad",
    "ToadScript",
    { command, args: ["lsp"] },
    { documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "toad" })) },
  );
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(
      `"${command}" could not be started. Install toad, or give its path in the setting "toad.path".`,
    );
  }
}
