// The editor's drafts, in this browser's storage. A draft belongs to one account, or to whoever is logged out,
// and to the address of one editor. While a tab holds it, any other tab that changes it makes a copy.

const PREFIX = "draft:";
const RELEASE_0_1_KEY = /^draft (\w+) (\d*) by (\d*)$/;
const account = document.querySelector("meta[name=account]")?.content ?? "";

// Not randomUUID, which a plain-HTTP site lacks.
const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

// Storage can be full or forbidden, and the editor must work all the same.
export function attempt(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

const storedKeys = () => attempt(() => Object.keys(localStorage)) ?? [];
const readKey = (key) => attempt(() => JSON.parse(localStorage.getItem(key)));
const read = (id) => readKey(PREFIX + id);
const write = (draft) => attempt(() => (localStorage.setItem(PREFIX + draft.id, JSON.stringify(draft)), true));
const allDrafts = () => storedKeys().filter((key) => key.startsWith(PREFIX)).map(readKey).filter(Boolean);

export const remove = (id) => attempt(() => localStorage.removeItem(PREFIX + id));

// The newest first.
export const ownDrafts = () =>
  allDrafts().filter((draft) => draft.account === account).sort((one, other) => other.savedAt - one.savedAt);

// Which draft this tab shows at that address. An empty id stands for the editor's own code.
export const choose = (address, id) => attempt(() => sessionStorage.setItem(PREFIX + address, id));
const chosen = (address) => attempt(() => sessionStorage.getItem(PREFIX + address));

function importOldDrafts() {
  for (const key of storedKeys()) {
    const [, game, version, owner] = key.match(RELEASE_0_1_KEY) ?? [];
    const old = game && readKey(key);
    if (typeof old?.source !== "string") continue;
    const address = `/write/${game}${version && `?version=${version}`}`;
    const title = version ? `An edit of a bot for ${game}` : `A bot for ${game}`;
    if (write({ ...old, id: newId(), account: owner, address, title, savedAt: 0 })) localStorage.removeItem(key);
  }
}

// Every page calls it, so that what a visitor typed goes to the first account that logs in, and to no later one.
export function claimDrafts() {
  importOldDrafts();
  for (const draft of account ? allDrafts() : []) {
    if (!draft.account) write({ ...draft, account, holder: null });
  }
}

// The one that this tab writes to. It is not stored until there is something to keep.
export class TabDraft {
  id = null;
  #tab = newId();

  constructor(address, title) {
    Object.assign(this, { address, title });
  }

  // The one that this tab had here, or else the newest, or null.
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

  // After a release, unless another tab has changed the draft meanwhile.
  resume(source) {
    const draft = read(this.id);
    if (draft?.source === source && draft.account === account) this.take(draft);
  }

  // Whether the browser kept it.
  save(fields) {
    if (!this.#held) this.#point(newId());
    const { id, address, title } = this;
    return Boolean(write({ ...fields, id, account, address, title, savedAt: Date.now(), holder: this.#tab }));
  }

  release() {
    const held = this.#held;
    if (held) write({ ...held, holder: null });
  }

  // It stays among the drafts, and this tab goes back to the editor's own code.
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
