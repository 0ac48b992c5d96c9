import { describe } from 'vitest';
import { embeddedWorld } from './embedded-world.ts';
import { engines } from './world.ts';

const homes = { embedded: embeddedWorld };

/** Runs a suite in every home, on every engine. The suite gets a function that makes a fresh world. */
export function inEveryHome(title, suite) {
  for (const [home, create] of Object.entries(homes)) {
    for (const engine of engines) describe(`${title} (${home}, ${engine})`, () => suite(async () => create(engine)));
  }
}
