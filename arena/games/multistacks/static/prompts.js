// These prompts guide a person who plays Multi-Stacks. They only word the actions that the engine lists.

export const SUITS = { S: ["♠", "spades"], H: ["♥", "hearts"], D: ["♦", "diamonds"], C: ["♣", "clubs"] };

export const face = (card) => card[0].replace("T", "10") + SUITS[card[1]][0];

// The engine's messages are for a bot's author, so they name cards as code does.
export const refusal = (message) => message.replace(/\b[2-9TJQKA][SHDC]\b/g, face);

export const ROLES = {
  up: ["↑", "one rank higher, in any colour"],
  down: ["↓", "one rank lower, in any colour"],
  same: ["=", "one rank higher or lower, in the same colour"],
  alternate: ["≠", "one rank higher or lower, in the other colour"],
};

const listed = (parts) => parts.filter(Boolean).join(", or ");

export function prompt({ picture, you, picked, actions }) {
  const may = (verb) => actions.some((action) => action.split(" ")[0] === verb);
  if (picked.length) {
    const places = listed([may("play") && "a marked stack to play the card on it", may("open") && "a free space to open a stack with it",
      may("give") && "a marked player to give it to them"]);
    const jack = picked[0].startsWith("J") && (may("play") || may("open")) ? " Playing a jack moves every role to the next player." : "";
    const gift = may("give") && picture.phase !== "give" ? " After you give a card, you cannot play any more this turn." : "";
    return `Click ${places}.${jack}${gift}`;
  }
  const role = `Your role lets you play ${ROLES[picture.roles[you]][1]}.`;
  if (may("start")) return "First choose who begins: look at the hands, and click the player who takes the first turn.";
  if (may("stuck")) return `You can neither play nor draw, so you are stuck. ${role} The team loses if all players are stuck, one after another.`;
  const plays = may("play") || may("open");
  if (may("draw")) {
    return plays ? `Click the pile to draw, or a marked card to play it. After you play, you cannot draw again this turn. ${role}`
      : `You have no card to play, so click the pile to draw one. ${role}`;
  }
  if (!may("end")) return `You must play a card: click a marked card. ${role}`;
  if (!plays && !may("give")) return "You have nothing left to do, so end the turn.";
  return `Click a marked card to ${[plays && "play it", may("give") && "give it to a partner"].filter(Boolean).join(" or ")}, or end the turn.${plays ? ` ${role}` : ""}`;
}

export function button(name, { picture, you }) {
  if (name === "pile") return "Draw a card";
  if (picture.phase === "start") return name === `seat ${you}` ? "I begin" : `Player ${Number(name.split(" ")[1]) + 1} begins`;
}

export function attempt({ picked: [first, second] }) {
  if ([first, second].includes("pile")) return "draw";
  if (second === "new stack") return `open ${first}`;
  const [place, number] = second?.split(" ") ?? [];
  return number && `${place === "seat" ? "give" : "play"} ${first} ${number}`;
}
