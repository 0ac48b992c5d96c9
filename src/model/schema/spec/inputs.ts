// The variables and files that the module is given.
import * as z from 'zod';
import { text } from '../common.ts';
import { dataKind, dataName, nameOf, optionalRef, valueFrom } from './references.ts';

export const inputs = {
  vars: z
    .array(
      z.strictObject({
        name: z.string().min(1).describe("The variable's name."),
        value: z.unknown().describe('Its value: a string, number, boolean, list or map.').optional(),
        valueFrom: valueFrom.optional(),
      }),
    )
    .describe('Input variables.')
    .optional(),
  varsFrom: z
    .array(
      z.strictObject({
        kind: dataKind,
        name: dataName,
        varsKeys: z.array(z.string().min(1)).describe('`key` or `key:variable`. Default: all keys.').optional(),
        optional: optionalRef,
      }),
    )
    .describe('Secrets and ConfigMaps whose keys become variables. These win over vars, and later ones over earlier.')
    .optional(),
  values: z
    .unknown()
    .describe(
      'Reaches the module as the variable `values`. Each string in it is a Go template, written with `${{ }}`, over `readInputsFromSecrets`.',
    )
    .optional(),
  readInputsFromSecrets: z
    .array(
      z.strictObject({
        name: nameOf('Secret'),
        as: z.string().describe('The name that templates know it by: `${{ .NAME.key }}`.'),
      }),
    )
    .describe("Secrets, such as other objects' outputs, for the templates in `values`.")
    .optional(),
  tfVarsFiles: z
    .array(z.string())
    .describe("Variable files, relative to the source's root. Without a sourceRef, they are relative to the manifest.")
    .optional(),
  decryption: z
    .strictObject({
      provider: z.enum(['sops']).describe('The program that decrypts.'),
      secretRef: z
        .strictObject({ name: nameOf('Secret') })
        .describe("A Secret with the keys, named as for Flux, such as `identity.agekey`. Default: the runner's own.")
        .optional(),
    })
    .describe('Decrypts those of `tfVarsFiles` that are encrypted.')
    .optional(),
  fileMappings: z
    .array(
      z.strictObject({
        secretRef: z
          .strictObject({ name: nameOf('Secret'), key: text('The key that holds the content.') })
          .describe("Where the file's content is."),
        location: z
          .enum(['home', 'workspace'])
          .describe("What `path` starts from: the engine's home folder, or the module's folder."),
        path: z.string().describe("The file's relative path."),
      }),
    )
    .describe('Files made from Secrets. They exist only during a job.')
    .optional(),
  rotating: z
    .array(z.string().min(1).max(500))
    .max(200)
    .describe(
      'More credentials whose values change no plan ID: variables, environment variables, backend settings and the paths of mapped files. `NAME*` matches a prefix.',
    )
    .optional(),
};
