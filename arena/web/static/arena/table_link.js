// This class links a person's game to the server. It sends a move until the server has answered it, and polls while bots play.

import { ask, pause } from "./requests.js";

const POLL_MS = 400;
const SLOWEST_POLL_MS = 4000;

// It sends "change" after each request.
export class TableLink extends EventTarget {
  // These are the fields of the POST that is not answered yet. The server does a repeated POST once.
  unsent = null;
  // While requests fail, this is the trouble as `ask` names it.
  trouble = null;
  #isRunning = false;
  #hurry = () => {};

  // `table` is the latest that the server said, as views/human_games.py makes it.
  constructor(address, csrf, table) {
    super();
    Object.assign(this, { address, csrf, table });
  }

  send(fields) {
    this.unsent = fields;
    this.#hurry();
    this.run();
  }

  get #awaitsBots() {
    return !this.table.legal.length && !this.table.playback.result;
  }

  async run() {
    if (this.#isRunning) return;
    this.#isRunning = true;
    let pollMs = POLL_MS;
    while (this.unsent || this.#awaitsBots) {
      if (!this.unsent || this.trouble) await Promise.race([pause(pollMs), new Promise((end) => (this.#hurry = end))]);
      const seen = this.table.playback.steps.length;
      await this.#exchange();
      pollMs = this.table.playback.steps.length > seen ? POLL_MS : Math.min(SLOWEST_POLL_MS, pollMs * 1.2);
      this.dispatchEvent(new Event("change"));
    }
    this.#isRunning = false;
  }

  async #exchange() {
    const sent = this.unsent;
    const post = sent && { method: "POST", body: new URLSearchParams(sent) };
    const { text, trouble } = await ask(this.address, { csrf: this.csrf, ...post });
    try {
      this.table = JSON.parse(text);
    } catch {
      // Text that is not JSON comes from something in between, such as a hotel's log-in page.
      this.trouble = trouble ?? "silence";
      return;
    }
    this.trouble = null;
    if (this.unsent === sent) this.unsent = null;
  }
}
