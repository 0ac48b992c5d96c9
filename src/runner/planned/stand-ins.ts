// Makes sure that no stand-in text gets into a plan, where it would pass for a real value.

import type { DriverSetup } from '../../engine/driver.ts';
import { Deferred } from '../../model/inputs/planned.ts';
import { holdsStandIn } from '../../plan/downstream/stand-ins.ts';
import { toJson } from '../../support/json.ts';

const needsValue = (what: string) => new Deferred(`${what} needs a value that is not known until the apply.`);

/** Only a variable can take an unknown value. */
export function refuseStandInsOutsideVariables({ inputs, processSettings }: DriverSetup): void {
  const env = Object.entries(processSettings.env).filter(([name]) => !name.startsWith('TF_VAR_'));
  const places: [string, unknown][] = [
    ['The backend', [inputs.backend, inputs.backendSettings, inputs.workspace]],
    ['main.tf.tpl', inputs.mainTf],
    ['The CLI configuration', inputs.cliConfig],
    ...(inputs.files ?? []).map(({ path, content }): [string, unknown] => [
      `The file ${path}`,
      Buffer.from(content, 'base64').toString(),
    ]),
    ...env.map(([name, value]): [string, unknown] => [`The environment variable ${name}`, value]),
  ];
  const [found] = places.find(([, value]) => holdsStandIn(toJson(value))) ?? [];
  if (found) throw needsValue(found);
}

/** `replaced` are the variables whose stand-ins the module no longer reads. */
export function refuseStandInsInPlan(text: string, shown: Record<string, unknown>, replaced: string[]): void {
  const { variables, configuration, ...rest } = shown;
  const declared = Object(Object(configuration).root_module).variables ?? {};
  const [name] =
    Object.entries(variables ?? {}).find(
      ([key, value]) => Object.hasOwn(declared, key) && !replaced.includes(key) && holdsStandIn(toJson(value)),
    ) ?? [];
  if (name) throw needsValue(`var.${name}`);
  if (holdsStandIn(text) || holdsStandIn(toJson(rest))) throw needsValue('The plan');
}
