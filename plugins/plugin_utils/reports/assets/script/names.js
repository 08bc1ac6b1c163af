// Host names as ranges for people, and as a pattern for Ansible.

// Part names of one shape at the number that folds them best. Returns [prefix, numbers, suffix] for each part.
function parted(names) {
  const shapes = grouped(names.map(name => name.split(/(\d{1,9})/)), parts => parts.filter((_, at) => at % 2 === 0).join("\0"));
  return [...shapes.values()].flatMap(alike => {
    let best = [[alike[0][0], [""], ""]];
    for (let at = alike[0].length - 2, fewest = Infinity; at > 0 && fewest > 1; at -= 2) {
      const groups = [...grouped(alike, parts => parts.with(at, "\0").join("")).values()];
      if (groups.length >= fewest) continue;
      fewest = groups.length;
      best = groups.map(own => [own[0].slice(0, at).join(""), own.map(parts => parts[at]), own[0].slice(at + 1).join("")]);
    }
    return best;
  });
}

function ranges(names) {
  return parted(names).map(([prefix, numbers, suffix]) => {
    const runs = [];
    for (const digits of numbers.sort((a, b) => a.length - b.length || a - b)) {
      const run = runs.at(-1);
      if (run && digits === String(Number(run.at(-1)) + 1).padStart(run[0].length, "0")) run[1] = digits;
      else runs.push([digits]);
    }
    return numbers.length > 1 ? `${prefix}[${runs.map(run => run.join("-"))}]${suffix}` : prefix + numbers[0] + suffix;
  }).join(", ");
}

// Linux takes 128 kB in one argument.
const LONGEST_ARGUMENT = 100000;

// Ansible knows no ranges in --limit. A name that it would split, or take for a pattern, goes as a regular expression.
function limit(names) {
  const isPlain = name => /^\w[\w.-]*$/.test(name), literal = text => text.replace(/[^\w-]/gu, escaped);
  let patterns = names.map(name => isPlain(name) ? name : `~${literal(name)}\\Z`);
  if (patterns.join().length > LONGEST_ARGUMENT) {
    patterns = parted(names).map(([prefix, numbers, suffix]) => `~${literal(prefix)}(${numbers.join("|")})${literal(suffix)}\\Z`);
  }
  return patterns.every(isPlain) ? `--limit ${patterns}` : `--limit '${patterns}'`;
}
