// A browser on the console of a real `nigari up`.
import { join } from 'node:path';
import axe from 'axe-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { misfitOf } from '../support/api-client.ts';
import { launchBrowser } from '../support/browser.ts';
import { addressOf } from '../support/forges/previews.ts';

const desktop = { width: 1200, height: 800 };
const phone = { width: 360, height: 740 };

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
}, 600_000);
afterAll(() => browser?.close());

export const textOf = (locator) => expect.poll(async () => (await locator.allInnerTexts()).join('\n'));

export const token = 'a-token-for-the-console-test';

/** With a page that has signed in, as the account that runs `up`. */
export async function signedInConsole(world, ...args) {
  world.env.NIGARI_TOKEN = token;
  const opened = await openConsole(world, ...args);
  await opened.signIn(token);
  return opened;
}

export async function openConsole(world, ...args) {
  const controller = await world.up('--listen', '127.0.0.1:0', ...args);
  const origin = await addressOf(controller);
  // The mock issuer has the test cluster's certificate.
  const context = await browser.newContext({ viewport: desktop, baseURL: origin, ignoreHTTPSErrors: true });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  context.setDefaultTimeout(Number(process.env.TEST_WAIT_MS ?? 90_000));

  /** What a page of the console must never do. */
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('dialog', (dialog) => faults.push(`a script opened ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => new URL(request.url()).origin === origin || faults.push(request.url()));
  page.on('response', async (response) => {
    const { pathname } = new URL(response.url());
    if (!response.ok() || !pathname.startsWith('/api/') || !response.headers()['content-type']?.includes('json'))
      return;
    // The body is gone if the page has moved on.
    const reply = await response.json().catch(() => undefined);
    const misfit = reply && misfitOf(response.request().method(), pathname, reply);
    if (misfit) faults.push(misfit);
  });
  await page.exposeFunction('reportViolation', (text) => faults.push(text));
  await page.addInitScript(`addEventListener('securitypolicyviolation', (event) =>
    reportViolation(event.violatedDirective + ' ' + event.blockedURI))`);

  async function followPrintedLink() {
    const link = () => /Open the console: (\S+)/.exec(controller.output.all)?.[1];
    await expect.poll(link).toBeDefined();
    await page.goto(link());
    await page.getByRole('heading', { name: 'Fleet' }).waitFor();
  }

  const byRole = (role) => (name) => page.getByRole(role, { name, exact: true });
  return {
    page,
    origin,
    controller,
    faults,
    followPrintedLink,
    async signIn(withToken, tab = page) {
      await tab.goto(`/login#token=${withToken}`);
      await tab.getByRole('heading', { name: 'Fleet' }).waitFor();
    },
    region: (name) => page.getByRole('region', { name }),
    notices: page.locator('.notice'),
    main: page.locator('main'),
    link: byRole('link'),
    button: byRole('button'),
    elements: () => page.locator('*').count(),

    /** Presses Tab until the focus is on the element, where it has to show. */
    async tabTo(target) {
      await target.waitFor();
      for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
        expect(presses, 'presses of Tab').toBeLessThan(50);
        await page.keyboard.press('Tab');
      }
      expect(await target.evaluate((element) => getComputedStyle(element).outlineStyle)).toBe('solid');
    },

    /** Holds the view to axe-core in both themes, and to a phone's width. With CONSOLE_SHOTS, it keeps pictures. */
    async inspect(name) {
      const shots = process.env.CONSOLE_SHOTS;
      const keep = (look) => shots && page.screenshot({ path: join(shots, `${name}-${look}.png`), fullPage: true });
      await page.locator('.loading').first().waitFor({ state: 'detached' });
      if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
      // The dark theme differs in colours only.
      for (const [colorScheme, options] of [
        ['dark', { runOnly: ['color-contrast', 'link-in-text-block'] }],
        ['light', {}],
      ]) {
        await page.emulateMedia({ colorScheme });
        await keep(colorScheme);
        const violations = await page.evaluate(async (options) => {
          const { violations } = await window.axe.run({ ...options, resultTypes: ['violations'], preload: false });
          return violations.flatMap(({ id, nodes }) =>
            nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
          );
        }, options);
        expect.soft(violations, `${name}, ${colorScheme}`).toEqual([]);
      }
      await page.setViewportSize(phone);
      await keep('phone');
      expect.soft(await page.evaluate('document.documentElement.scrollWidth'), `${name}, phone`).toBe(phone.width);
      await page.setViewportSize(desktop);
    },
  };
}
