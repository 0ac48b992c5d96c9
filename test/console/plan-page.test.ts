import { expect, test } from 'vitest';
import { deposedKey, name, planVariedChanges, tokens } from '../differential/plan-cases.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { openConsole, textOf } from './console.ts';

test('the plan page marks what changes, and tells each kind of change apart', async () => {
  const world = embeddedWorld('terraform');
  await planVariedChanges(world);
  const { page, link, button, inspect, faults, followPrintedLink } = await openConsole(world);
  await followPrintedLink();
  await page.goto(`/terraforms/default/${name}/plan`);
  const change = (address) => page.locator('.change').filter({ has: page.getByText(address, { exact: true }) });
  const data = (label) => change(`terraform_data.${label}`);
  const addresses = page.locator('.change .address');

  await textOf(page.getByRole('region', { name: 'Summary' })).toMatch(/1 to invoke.*3 to import\s+2 to move/s);
  await textOf(data('policy').locator('mark')).toBe('Deny\nAllow');
  await textOf(data('policy').locator('.diff')).toMatch(/unchanged lines.*Statement\[59\]\.Effect.*Bucket59/s);
  await textOf(data('script').locator('.added')).toMatch(/^28\s.*rm -rf \/srv\/step 28$/s);
  await textOf(data('one_line').locator('mark')).toBe('strict\nopen');
  await textOf(data('line_endings').locator('mark')).toBe('␍\n␍');
  await textOf(data('json_layout')).toContain('The JSON is the same');
  await textOf(data('masked')).toContain('The value changes, in a part that is sensitive and not shown.');
  await textOf(data('front').getByRole('rowheader')).toMatch(/^input\[0\]\s+element added\noutput\s*$/);
  await textOf(data('turns_sensitive')).toContain('It becomes sensitive. The value is unchanged.');
  await textOf(data('turns_public')).toContain('It is no longer sensitive after the apply.');
  await textOf(data('half_replaced')).toMatch(new RegExp(`Destroy deposed.*deposed object ${deposedKey}`, 's'));
  await textOf(change('random_integer.create_first')).toContain('create, then destroy');
  await textOf(change('random_integer.destroy_first')).toContain('destroy, then create');
  await textOf(change('random_integer.imported')).toMatch(/imported from "3,1,5".*destroy the imported resource/s);
  await textOf(change('action.local_command.announce')).toMatch(/Invoke.*After terraform_data.announced is created/s);
  await inspect('plan-varied');

  await data('fresh').getByRole('button', { name: 'Show all' }).click();
  await textOf(data('fresh')).toContain('A new line of text.\nThe last line.');
  await data('policy').getByRole('button', { name: 'Show before and after' }).click();
  await textOf(data('policy').locator('.after').first()).toContain('This value is cut: the raw text has');
  for (const secret of [...tokens, 'said-in-private']) expect(await page.content()).not.toContain(secret);

  await link('3 to import').click();
  await textOf(addresses).toBe('random_integer.imported\nterraform_data.imported_edited\nterraform_data.imported');
  await inspect('plan-imports');
  await link('2 to move').click();
  await textOf(addresses).toBe('terraform_data.new_edited\nterraform_data.new_name');
  await link('2 to move').click();
  for (const [query, found] of [
    ['invoke', 'action.local_command.announce'],
    ['no longer in the code', 'terraform_data.gone'],
    ['3,1,5', 'random_integer.imported'],
    [deposedKey, 'terraform_data.half_replaced'],
    ['--mode=open', 'terraform_data.one_line'],
    ['Statement[59].Effect Allow', 'terraform_data.policy'],
  ]) {
    await page.getByRole('searchbox').fill(query);
    await textOf(addresses).toBe(found);
  }
  await inspect('plan-policy');

  await button('Approve…').click();
  const dialog = page.getByRole('dialog');
  await textOf(dialog).toMatch(new RegExp(`half_replaced\\s+deposed object ${deposedKey}`));
  await textOf(dialog).toMatch(/create, then destroy.*destroy the imported resource.*It invokes 1 action/s);
  await inspect('plan-approve');
  expect(faults).toEqual([]);
});
