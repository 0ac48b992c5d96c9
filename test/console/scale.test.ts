import { expect, test } from 'vitest';
import { blobsOf } from '../../src/embedded/store/blobs.ts';
import { readStored } from '../../src/embedded/store/records.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { terraform } from '../support/worlds/manifests.ts';
import { openConsole, textOf } from './console.ts';

const size = 5000;

/** Repeats the one resource of a real stored plan. A real plan of so many would take most of this test's time. */
async function enlargePlan(db, name) {
  const object = { namespace: 'default', name };
  const [{ ledger }, blobs] = [readStored(db, object), blobsOf(db, object)];
  const { plan } = ledger.run;
  const copies = (text) => Array.from({ length: size - 1 }, (_, n) => text.replace(/(?<=item\[|value-)0/g, n));
  const [resource, output] = JSON.parse(await blobs.get(plan.changes));
  const changes = [...copies(JSON.stringify(resource)), JSON.stringify(output)];
  plan.changes = await blobs.put('changes', Buffer.from(`[${changes}]`));
  plan.text = await blobs.put('text', Buffer.from(copies(String(await blobs.get(plan.text))).join('')));
  plan.summary.counts.create = size - 1;
  db.run('UPDATE ledgers SET body = ? WHERE key = ?', JSON.stringify(ledger), `default/${name}`);
}

/** Copies an object's record unannounced, so that the console shows the copies and the controller spends no time on them. */
function enlargeFleet(db) {
  const { body } = db.get('SELECT body FROM objects WHERE id = ?', 'Terraform/default/unit-0');
  const rows = {};
  for (let n = 1; n < size - 1; n++) {
    const row = JSON.parse(body.replaceAll('unit-0', `unit-${n}`));
    if (n < 500) row.content.spec.dependsOn = [{ name: `unit-${n >> 3}` }];
    rows[`Terraform/default/unit-${n}`] = row;
  }
  db.run('INSERT INTO objects (id, body) SELECT key, value FROM json_each(?)', JSON.stringify(rows));
}

test('5,000 objects and a plan of 5,000 changes keep the page small', async () => {
  const world = embeddedWorld();
  const module = `resource "terraform_data" "item" {\n  count = 1\n  input = "value-0"\n}\noutput "one" {\n  value = 1\n}\n`;
  await world.commit({ 'big/main.tf': module });
  await world.declare(terraform('big'), terraform('unit-0', { suspend: true, path: 'big' }));
  const { page, main, link, button, elements, faults, followPrintedLink } = await openConsole(world);
  await world.pending('big');
  enlargeFleet(world.db());
  await followPrintedLink();

  await link('5,000 All').waitFor();
  await link('1 Waiting').waitFor();
  await textOf(page.getByRole('listitem').first()).toMatch(/Waiting\s+big/);
  expect(await elements()).toBeLessThan(600);
  await page.keyboard.press('End');
  await expect.poll(async () => (await link('unit-4998 default').boundingBox()).y).toBeLessThan(800);
  expect(await elements()).toBeLessThan(600);
  await page.getByRole('searchbox').fill('unit-2345');
  await textOf(page.locator('.fleet .name strong')).toBe('unit-2345');

  await link('Graph').click();
  await textOf(main).toContain('The 60 nearest to default/unit-0, of 500 connected objects');
  expect(await elements()).toBeLessThan(600);

  await enlargePlan(world.db(), 'big');
  await page.goto('/terraforms/default/big/plan');
  await textOf(page.getByRole('navigation', { name: 'Pages' })).toContain('1–50 of 5,000');
  expect(await elements()).toBeLessThan(2000);
  await button('Next').click();
  await textOf(page.getByRole('navigation', { name: 'Pages' })).toContain('51–100 of 5,000');
  await link('1 in outputs').click();
  await textOf(page.locator('.change .address')).toBe('output.one');
  await link('5,000 in all').click();
  await page.getByRole('searchbox').fill('value-4321');
  await textOf(page.locator('.change .address')).toBe('terraform_data.item[4321]');
  await link('Raw text').click();
  await textOf(main).toContain('# terraform_data.item[0] will be created');
  expect(await elements()).toBeLessThan(2200);
  expect(faults).toEqual([]);
});
