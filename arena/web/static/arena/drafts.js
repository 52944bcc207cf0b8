// Each draft belongs to the address of one editor. An account's drafts are in the browser's storage, and a
// visitor's in that of one tab. While a tab holds a draft, any other tab that changes it makes a copy.

import { account } from "./account.js";

const PREFIX = "draft:";
const CHOICE_PREFIX = "chosen draft:";
const RELEASE_0_1_KEY = /^draft (\w+) (\d*) by (\d*)$/;

// A plain-HTTP site lacks randomUUID.
const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

// Storage can be full or forbidden, and the editor must work all the same.
export function attempt(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

const browserStore = attempt(() => localStorage);
const tabStore = attempt(() => sessionStorage);
const storeOf = (owner) => (owner ? browserStore : tabStore);

const readKey = (store, key) => attempt(() => JSON.parse(store.getItem(key)));
const read = (id) => readKey(storeOf(account), PREFIX + id);
const write = (draft) => attempt(() => (storeOf(draft.account).setItem(PREFIX + draft.id, JSON.stringify(draft)), true));
const draftsIn = (store) =>
  Object.keys(store ?? {}).filter((key) => key.startsWith(PREFIX)).map((key) => readKey(store, key)).filter(Boolean);

export const remove = (id, store = storeOf(account)) => attempt(() => store.removeItem(PREFIX + id));

// The newest draft comes first.
export const ownDrafts = () =>
  draftsIn(storeOf(account)).filter((draft) => draft.account === account).sort((one, other) => other.savedAt - one.savedAt);

// This says which draft the tab shows at that address. An empty id stands for the editor's own code.
export const choose = (address, id) => attempt(() => tabStore.setItem(CHOICE_PREFIX + address, id));
const chosen = (address) => attempt(() => tabStore.getItem(CHOICE_PREFIX + address));

// Earlier releases filed drafts under an account's id alone, and kept a visitor's for the whole browser.
export function importOldDrafts() {
  for (const key of Object.keys(browserStore ?? {})) {
    const [, game, version, owner] = key.match(RELEASE_0_1_KEY) ?? [];
    const old = game && readKey(browserStore, key);
    if (typeof old?.source !== "string") continue;
    const address = `/write/${game}${version && `?version=${version}`}`;
    const title = version ? `An edit of a bot for ${game}` : `A bot for ${game}`;
    if (write({ ...old, id: newId(), account: owner, address, title, savedAt: 0 })) browserStore.removeItem(key);
  }
  const [id] = account.split("-");
  for (const draft of draftsIn(browserStore).filter((one) => one.account === id)) {
    if (write({ ...draft, account }) && !account) remove(draft.id, browserStore);
  }
}

// Every page calls this, so that what a visitor typed goes to the tab's next log-in, and to no later one.
export function claimDrafts() {
  for (const draft of account ? draftsIn(tabStore) : []) {
    if (write({ ...draft, account, holder: null })) remove(draft.id, tabStore);
  }
}

// Every page calls this too, since an organiser can erase an account from another computer.
export async function clearErasedDrafts() {
  const others = draftsIn(browserStore).filter((draft) => draft.account && draft.account !== account);
  if (!others.length) return;
  const query = new URLSearchParams([...new Set(others.map((draft) => draft.account))].map((key) => ["key", key]));
  const answer = await fetch(`/erased-accounts?${query}`).then((response) => response.json()).catch(() => null);
  for (const draft of others) if (answer?.erased?.includes(draft.account)) remove(draft.id, browserStore);
}

// This tab writes to this draft. The draft is not stored until there is something to keep.
export class TabDraft {
  id = null;
  #tab = newId();

  constructor(address, title) {
    Object.assign(this, { address, title });
  }

  // Returns the draft that this tab had here, or else the newest draft, or null.
  restore() {
    const here = ownDrafts().filter(({ address }) => address === this.address);
    const wanted = chosen(this.address);
    const draft = wanted === "" ? null : (here.find(({ id }) => id === wanted) ?? here[0]);
    if (draft) this.take(draft);
    return draft ?? null;
  }

  take(draft) {
    this.release();
    this.#point(draft.id);
    if (!draft.holder) write({ ...draft, holder: this.#tab });
  }

  // Returns whether the browser kept the draft.
  save(fields) {
    if (!this.#held) this.#point(newId());
    const { id, address, title } = this;
    return Boolean(write({ ...fields, id, account, address, title, savedAt: Date.now(), holder: this.#tab }));
  }

  release() {
    const held = this.#held;
    if (held) write({ ...held, holder: null });
  }

  // The draft stays in the list, and this tab goes back to the editor's own code.
  setAside() {
    this.release();
    this.#point(null);
  }

  discard() {
    if (this.#held) remove(this.id);
    this.#point(null);
  }

  get #held() {
    const draft = read(this.id);
    return draft?.holder === this.#tab ? draft : null;
  }

  #point(id) {
    this.id = id;
    choose(this.address, id ?? "");
  }
}
