import fc from 'fast-check';
import { expect, test } from 'vitest';
import { remoteOutputsIn } from './remote-state.ts';

const state = 'data.terraform_remote_state.net';

test.each([
  ['data "terraform_remote_state" "net" {}', undefined],
  [`a = "\${${state}.outputs.vpc-id}"\r\nb = ${state}[0].outputs["zone"]`, ['vpc-id', 'zone']],
  [`a = ${state}[each.key].outputs.id`, ['id']],
  [`a = ${state}.outputs`, ['*']],
  [`a = ${state}.outputs[var.name]`, ['*']],
  [`a = [for each in ${state} : each.outputs.id]`, ['*']],
])('%s', (text, expected) => expect(remoteOutputsIn(text)).toEqual(expected));

test('no reference is overlooked, whatever surrounds it', () => {
  fc.assert(
    fc.property(fc.string(), fc.string(), (before, after) => {
      expect(remoteOutputsIn(`${before} ${state}.outputs.id ${after}`)).toContain('id');
    }),
  );
});
