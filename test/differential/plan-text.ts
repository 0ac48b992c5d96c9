// Reads what an engine's readable plan says of each resource.

const header =
  /^ {2}# (?:(\S+) has moved to )?(\S+)(?: \(deposed object (\w+)\))?(?: (?:will be|must be) (created|destroyed|updated|replaced|imported).*)?$/;

const actions = { created: 'create', destroyed: 'delete', updated: 'update', replaced: 'replace', imported: 'import' };
const steps = { '-/+': 'destroy-then-create', '+/-': 'create-then-destroy' };

/** The plain values that the lines of one attribute mark as removed and as added. */
function marksIn(lines: string[]) {
  const marks = { removed: [], added: [] };
  const note = (side, value) => /^(null|[[\]{}()]+|jsonencode\(|<<-EOT)$/.test(value) || marks[side].push(value);
  let inText = false;
  for (const line of lines) {
    const [, sign, rest] = /^\s*([-+~] )?(.*?)(?: # forces replacement)?$/s.exec(line);
    if (inText && /^EOT\b/.test(rest)) inText = false;
    else if (inText && (sign || lines[0].trim()[0] === '+')) marks[sign === '- ' ? 'removed' : 'added'].push(rest);
    else if (sign) {
      const [before, after] = rest.replace(/^\w+ +(= )?|,$/g, '').split(' -> ');
      if (sign === '+ ') note('added', before);
      else if (sign === '- ' || after) note('removed', before);
      if (sign === '~ ' && after) note('added', after);
      inText = rest.endsWith('<<-EOT');
    }
  }
  return marks;
}

/** By the name of each attribute or block at the top that has a mark. */
function attributesIn(body: string[]) {
  const groups = new Map();
  let [current, warning] = [[], ''];
  for (const line of body) {
    const name = /^ {6}[-+~] (\w+)/.exec(line)?.[1];
    if (/^ {6}# /.test(line)) warning += line;
    else if (name) {
      if (!groups.has(name)) groups.set(name, { lines: [], warning });
      [current, warning] = [groups.get(name).lines, ''];
    } else if (/^ {8}\w+ +[={]/.test(line)) current = [];
    current.push(line);
  }
  const entries = [...groups].map(([name, { lines, warning }]) => {
    const text = lines.join('\n');
    if (/^ {6}\S.*\(known after apply\)|^ {8}\S.* -> \(known after apply\)/m.test(text)) return [name, 'unknown'];
    if (/will be marked as sensitive/.test(warning)) return [name, 'becomes-sensitive'];
    if (/will no longer be marked as sensitive/.test(warning)) return [name, 'no-longer-sensitive'];
    if (text.includes('# whitespace changes')) return [name, 'only-json-layout'];
    return [name, { ...marksIn(lines), forces: text.includes('# forces replacement') }];
  });
  return Object.fromEntries(entries);
}

export function resourcesIn(text: string) {
  const blocks = text.split(/\n(?= {2}# [^(W])/).slice(1);
  return blocks.map((block) => {
    const lines = block.split('\n');
    const [, movedFrom, address, deposed, verb] = header.exec(lines[0]);
    const opens = lines.findIndex((line) => / resource "/.test(line));
    const notes = lines.slice(1, opens).join('\n');
    return {
      address,
      deposed,
      action: actions[verb] ?? 'move',
      replacement: steps[lines[opens].slice(0, 3)],
      movedFrom: movedFrom ?? /\(moved from (\S+)\)/.exec(notes)?.[1],
      // A plain import has no note, and `terraform_data` takes the import's ID as its own.
      importId: verb === 'imported' ? /\bid += (".*")/.exec(block)[1] : /\(imported from (".*")\)/.exec(notes)?.[1],
      warning: /Warning: (.*)/.exec(notes)?.[1],
      attributes: attributesIn(lines.slice(opens + 1, lines.indexOf('    }'))),
    };
  });
}

export const invocationsIn = (text: string) =>
  [...text.matchAll(/^ {4}action "(\w+)" "(\w+)" \{/gm)].map(([, type, name]) => `action.${type}.${name}`);

/** The numbers of the last line, by their verbs. */
export const totalsIn = (text: string) =>
  Object.fromEntries(
    [.../^Plan: .*/m.exec(text)[0].matchAll(/(\d+) to (\w+)/g)].map(([, count, verb]) => [verb, +count]),
  );
