import * as z from 'zod';
import { terraformApiVersion } from '../../../model/objects.ts';
import { terraformManifest } from '../../../model/schema/terraform.ts';
import { printJson } from '../../output/print.ts';

/** Draft 7 is the newest that every YAML language server reads. */
export function editorSchema() {
  const manifest = terraformManifest
    .extend({
      apiVersion: z.enum([terraformApiVersion, 'infra.contrib.fluxcd.io/v1alpha1']),
      kind: z.literal('Terraform'),
    })
    .meta({ title: 'Terraform', description: 'A module that nigari keeps equal to its code.' });
  return z.toJSONSchema(manifest, { target: 'draft-7', io: 'input' });
}

export async function schema(): Promise<void> {
  printJson(editorSchema());
}
