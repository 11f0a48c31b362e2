// The user's own services that prompts may reach.

import { button, iconButton, smallButton } from "../components/button.js";
import { askInForm, confirm } from "../components/dialog.js";
import { field, filledIn, input, typeChooser } from "../components/form.js";
import { empty, pill, status } from "../components/labels.js";
import { post, put, remove } from "../scripts/api.js";
import { h } from "../scripts/dom.js";
import { ensureSession, loadBothScopes, scopedPath } from "../scripts/loading.js";
import { managesTenant, may, state } from "../scripts/state.js";
import { capital, splitList } from "../scripts/text.js";
import { card, checkName, listRow, loaded, nameAndScope, needsPermission } from "./card.js";

const EXPLANATION = "Let prompts and watches reach your own services. The model never sees the secrets.";

const pathOf = (connection) => scopedPath("connections", connection);
const loadConnections = () => loadBothScopes("connections", managesTenant());

export function connectionSettings() {
  if (!may("admin")) return needsPermission("Connections", EXPLANATION, "a key with the admin permission");
  /** By path: the result of the latest test. */
  const tests = new Map();
  const list = loaded("the connections", loadConnections, (connections) =>
    connections.length
      ? h("ul.rows", connections.map(row))
      : empty("link", "No connections yet", "Add an API with its headers, or an MCP server with its tools."),
  );

  function row(connection) {
    const { name, type, url, host, command, headers, env, allow, description } = connection;
    const path = pathOf(connection);
    const test = async () => {
      tests.set(path, await post(`${path}/test`));
      list.draw();
    };
    const discard = async () => {
      if (
        !(await confirm(
          `Delete ${name}?`,
          "Prompts can no longer use it, and its secrets are forgotten.",
          "Delete connection",
        ))
      )
        return;
      await remove(path);
      tests.delete(path);
      await list.reload();
    };
    const secrets = [...headers, ...env].join(", ");
    return listRow({
      ...connection,
      key: path,
      drawing: "link",
      facts: [
        type.toUpperCase(),
        url ?? host ?? command,
        description,
        secrets && `Sends ${secrets}`,
        allow.length && `Allows ${allow.join(", ")}`,
      ],
      lines: tests.has(path) && testResult(tests.get(path)),
      controls: [smallButton("Test", test), iconButton("Delete", "trash", discard)],
    });
  }

  const add = async () => (await addConnection(await loadConnections())) && list.reload();
  return card(
    "Connections",
    EXPLANATION,
    button("Add a connection", add, { look: "primary", drawing: "plus" }),
    list.node,
  );
}

function testResult({ ok, detail, tools }) {
  const tool = ({ name, allowed }) => pill(allowed ? name : `${name} (asks first)`, allowed ? "good" : "plain");
  return [
    status(ok ? "check" : "alert", ok ? "good" : "bad", capital(detail)),
    tools.length > 0 && h("p.facts.spaced", tools.map(tool)),
  ];
}

function addConnection(existing) {
  const lines = (name, label, placeholder) =>
    field(
      label,
      h("textarea", { name, rows: 2, placeholder, spellcheck: "false" }),
      "One a line. The values are never shown again.",
    );
  const address = (hint) => [
    field("URL", input("url", { type: "url", required: true }), hint),
    lines("headers", "Headers", "Authorization: Bearer …"),
  ];
  const allow = () =>
    field(
      "Tools that run without asking",
      input("allow", { placeholder: "search, get_*" }),
      "Any other waits for your approval.",
    );
  const fields = {
    http: () => [
      address("The headers go to addresses under this one, and nowhere else."),
      field("What it is for", input("description"), "The model is told this."),
    ],
    mcp: () => [address(), allow()],
    program: () => [
      field("Command", input("command", { required: true })),
      lines("env", "Environment", "TOKEN=…"),
      allow(),
    ],
  };
  const types = [
    ["http", "HTTP API"],
    ["mcp", "MCP server"],
    ...(state.me.commands ? [["program", "MCP program"]] : []),
  ];
  const save = async (data) => {
    const { name, scope = "session", type, headers, env, allow, ...given } = filledIn(data);
    checkName("connection", { name, scope }, existing);
    const body = {
      ...given,
      type: type === "http" ? type : "mcp",
      headers: readPairs(headers, ":"),
      env: readPairs(env, "="),
      allow: allow && splitList(allow),
    };
    await ensureSession();
    return put(pathOf({ name, scope }), body);
  };
  return askInForm(
    "Add a connection",
    [nameAndScope(), typeChooser(types, (type) => fields[type]())],
    "Add connection",
    save,
    "medium",
  );
}

function readPairs(text, separator) {
  const toPair = (line, index) => {
    const at = line.indexOf(separator);
    if (at < 1) throw new Error(`Line ${index + 1} needs a name, then “${separator}”, then a value.`);
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
  };
  return text && Object.fromEntries(splitList(text, "\n").map(toPair));
}
