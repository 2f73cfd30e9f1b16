// The settings that the server gets.

import * as vscode from "vscode";
import manifest from "../package.json";

const FOR_THE_EXTENSION = ["path", "previewMerges"];

type Table = { [key: string]: unknown };

/** Only what the user has set, since our defaults would override the project's pyproject.toml. */
export function chosenSettings(): Table {
  const configuration = vscode.workspace.getConfiguration("stemma");
  const chosen: Table = {};
  for (const fullName of Object.keys(manifest.contributes.configuration.properties)) {
    const name = fullName.slice("stemma.".length);
    const values = configuration.inspect(name);
    const isSet = (values?.workspaceValue ?? values?.globalValue) !== undefined;
    if (isSet && !FOR_THE_EXTENSION.includes(name))
      put(chosen, name.split(".").map(kebabCase), configuration.get(name));
  }
  return chosen;
}

function put(table: Table, [key = "", ...rest]: string[], value: unknown): void {
  if (rest.length === 0) {
    table[key] = value;
  } else {
    table[key] ??= {};
    put(table[key] as Table, rest, value);
  }
}

function kebabCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
