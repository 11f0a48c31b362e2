// Gets a key that works: the one that is stored, or one that the user pastes.

import { whileBusy } from "../components/button.js";
import { request } from "../scripts/api.js";
import { forgetKey, keepKey, keepSession, readLink, storedKey } from "../scripts/credentials.js";
import { byId } from "../scripts/dom.js";

/** Resolves to what /v1/whoami says of the key. */
export async function askForKey() {
  const key = storedKey();
  const me = key && (await identify(key).catch((error) => explain(error, key)));
  byId("loading").hidden = true;
  return me || signIn();
}

function identify(key) {
  if (/^[\x20-\x7e]+$/.test(key)) return request("GET", "/v1/whoami", { key });
  return Promise.reject(Object.assign(new Error(), { status: 401 })); // it could not be sent in a header
}

function explain(error, key) {
  const refused = error.status === 401;
  byId("sign-in-error").textContent = refused
    ? "That key was not accepted. Check that it is whole, and has not been revoked."
    : error.message;
  if (refused) forgetKey(key);
  else byId("sign-in").querySelector("form").elements.key.value ||= key;
}

function signIn() {
  const page = byId("sign-in");
  const form = page.querySelector("form");
  page.hidden = false;
  form.elements.key.focus();

  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const pasted = form.elements.key.value.trim();
      const { key, session } = pasted.includes("#key=") ? readLink(pasted) : { key: pasted.replace(/^Bearer\s+/i, "") };
      const enter = async () => {
        const me = await identify(key ?? "");
        keepKey(key, form.elements.remember.checked);
        if (session) keepSession(session);
        page.remove();
        resolve(me);
      };
      byId("sign-in-error").textContent = "";
      whileBusy(form.querySelector("button"), enter, (error) => explain(error, key));
    });
  });
}
