// Starts `dynlint server`, which does all the work.

const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
let restarting = Promise.resolve();

function newClient() {
  const chosen = vscode.workspace.getConfiguration("dynlint");
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
  const program = chosen.get("path");
  const command = path.basename(program) === program ? program : path.resolve(folder, program);
  // Not started in the project: Windows would look there first for a program of that name.
  const server = { command, args: ["server"], options: { cwd: os.homedir() } };
  return new LanguageClient("dynlint", "dynlint", server, {
    documentSelector: [
      { scheme: "file", language: "python" },
      { scheme: "untitled", language: "python" },
      { notebook: "*", language: "python" },
    ],
    initializationOptions: {
      allowPlugins: vscode.workspace.isTrusted && chosen.get("allowPlugins"),
      settings: chosen.get("settings"),
      config: chosen.get("config"),
      codeLens: chosen.get("codeLens"),
      hover: chosen.get("hover"),
    },
  });
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

// One at a time. The client shows its own message if the server does not start.
function restart() {
  restarting = restarting
    .then(stop)
    .catch(console.error)
    .then(() => (client = newClient()).start())
    .catch(console.error);
  return restarting;
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.commands.registerCommand("dynlint.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("dynlint")) restart();
    }),
  );
  return restart();
};

exports.deactivate = stop;
