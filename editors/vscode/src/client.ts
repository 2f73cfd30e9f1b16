// The language client, and the places where we step between it and the server.

import * as os from "node:os";
import * as vscode from "vscode";
import { LanguageClient, type StaticFeature } from "vscode-languageclient/node";
import { argumentsFor } from "./commands";
import { showPage } from "./pages";
import type { MergePreview } from "./preview";
import { chosenSettings } from "./settings";
import type { Status } from "./status";

const DOCUMENTS = [
  ...["python", "markdown", "restructuredtext"].map((language) => ({ scheme: "file", language })),
  ...["untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme, language: "python" })),
];

interface Views {
  status: Status;
  preview: MergePreview;
  log: vscode.LogOutputChannel;
}

export function createClient(executable: string, { status, preview, log }: Views): LanguageClient {
  const server = { command: executable, args: ["serve"], options: { cwd: os.homedir() } };
  const client: LanguageClient = new LanguageClient("stemma", "Stemma", server, {
    documentSelector: DOCUMENTS,
    outputChannel: log,
    // Hovers quote commits and records, so their links must not run commands.
    markdown: { isTrusted: false, supportHtml: false },
    synchronize: { configurationSection: "stemma" },
    middleware: {
      executeCommand: async (command, given, next) => {
        const args = await argumentsFor(command, given);
        return args && next(command, args);
      },
      handleWorkDoneProgress: (token, progress, next) => {
        if (!status.takes(token, progress)) next(token, progress);
      },
      window: {
        showDocument: async (params, token, next) =>
          (await showPage(params)) ? { success: true } : next(params, token),
      },
      workspace: {
        // By itself the client would send our whole section, with its defaults.
        didChangeConfiguration: () =>
          client.sendNotification("workspace/didChangeConfiguration", { settings: null }),
        configuration: (params) => params.items.map(chosenSettings),
        handleApplyEdit: async (params, next) =>
          (await preview.approves(params))
            ? next(params, new vscode.CancellationTokenSource().token)
            : { applied: false, failureReason: "declined" },
      },
    },
  });
  client.registerFeature(wantsOurNotifications);
  return client;
}

const wantsOurNotifications: StaticFeature = {
  fillClientCapabilities: (capabilities) => {
    capabilities.experimental = { stemma: { version: 1 } };
  },
  initialize: () => {},
  getState: () => ({ kind: "static" }),
  clear: () => {},
};
