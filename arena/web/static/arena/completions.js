// Ace completes the bot API here, from a vocabulary as arena/web/completions.py makes it.

const unique = (words) => [...new Set(words)];
const captured = (text, pattern) => unique([...text.matchAll(pattern)].map((match) => match[1]));

const offer = (score) => ({ name, parameters, doc, owner }) =>
  ({ value: name, caption: name + parameters, meta: owner, docText: doc, score });

// Nothing knows a variable's type, so its name is the clue: `best_action` is taken for an action.
function likelyKind(receiver, source, members) {
  if (receiver === "view" || receiver === source.match(/def choose\(\s*self,\s*(\w+)/)?.[1]) return "state";
  return receiver.toLowerCase().split("_").findLast((word) => Object.hasOwn(members, word));
}

function membersOf(receiver, source, members) {
  const kind = likelyKind(receiver, source, members);
  if (kind === "self") {
    const own = [...captured(source, /\bself\.(\w+)\s*(?::[^=\n]*)?=(?!=)/g), ...captured(source, /^[ \t]+def ([a-z]\w*)/gim)];
    const unknown = own.filter((name) => !members.self.some((member) => member.name === name));
    return [...members.self.map(offer(2)), ...unknown.map((value) => ({ value, meta: "yours", score: 1 }))];
  }
  if (kind) return members[kind].map(offer(1));
  const { self, rng, ...engine } = members;
  return Object.entries(engine).flatMap(([word, list]) => list.map(offer(word === "state" ? 2 : 1)));
}

export function botCompleter({ members, names }, wordCompleters) {
  return {
    triggerCharacters: ["."],
    getCompletions(editor, session, position, prefix, answer) {
      const before = session.getLine(position.row).slice(0, position.column - prefix.length).slice(-200);
      const isProse = /comment|string/.test(session.getTokenAt(position.row, position.column)?.type);
      if (isProse || /^\d/.test(prefix) || /\b\d+\.$/.test(before)) return answer(null, []);
      const receiver = before.match(/(\w*)\.$/)?.[1];
      if (receiver !== undefined) return answer(null, membersOf(receiver, session.getValue(), members));
      const found = names.map(offer(1));
      for (const completer of wordCompleters) {
        completer.getCompletions(editor, session, position, prefix, (_, words) => found.push(...words));
      }
      answer(null, found);
    },
  };
}
