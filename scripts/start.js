// The tour behind `npm start`: reconciles one module, rolls out three that depend on each other, and says what to try next.
import { execFileSync, spawnSync } from 'node:child_process';

const example = 'examples/hello';
const layers = 'examples/layers';

/** @param {string[]} args */
function nigari(...args) {
  console.log(`\n$ nigari ${args.join(' ')}`);
  return spawnSync(process.execPath, ['dist/nigari.js', ...args], { stdio: 'inherit' }).status ?? 1;
}

/** @param {string} manifests */
function run(manifests) {
  const outcome = nigari('run', '-f', manifests);
  // 2 means that a plan waits for approval, which is where the tour leads.
  if (outcome !== 0 && outcome !== 2) process.exit(outcome);
}

run(example);
nigari('outputs', 'hello');

run(layers);
const shown = ['dist/nigari.js', 'rollout', 'show', '-n', 'shop', '-o', 'json'];
const { id } = JSON.parse(execFileSync(process.execPath, shown, { encoding: 'utf8', stdio: 'pipe' }));
if (id) {
  nigari('rollout', 'show', '-n', 'shop');
  nigari('rollout', 'approve', id, '-n', 'shop');
  run(layers);
}
nigari('outputs', 'app', '-n', 'shop');

console.log(`
What to try next. In ${example}/hello.yaml, change "World" and remove the approvePlan line. Then:

  npx nigari run -f ${example}    plan the change; it waits for you
  npx nigari explain hello            see which input changed, and the command that approves it
  npx nigari up -f ${example}     keep reconciling while you edit
  npx nigari history hello            see who approved what
  npx nigari --help                   everything else

In ${layers}/layers.yaml, change the network's range. Then:

  npx nigari run -f ${layers}    plan the network, and preview the two layers above it
  npx nigari rollout show              read all three, and the command that approves them at once
  npx nigari search database           find a resource in any state

To open the console, run this and follow the link that it prints:

  npx nigari up -f ${example} --listen :9440
`);
