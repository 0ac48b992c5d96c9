// Which engine will run an object that tofu-controller has run.
import { fallbackOpenTofu } from '../../engine/install/paths.ts';
import type { Writer } from '../../engine/stored/writer.ts';
import { engineTitles, upstreamOpenTofu } from '../../model/inputs/engine.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { engineNameOf, engineVersionOf } from '../../model/spec.ts';
import { engineChange } from '../../plan/state/engine-change.ts';
import { ignoredVersionFile, type VersionFile } from '../../reconcile/inputs/version-file.ts';

export interface EngineFacts {
  /** Absent if its state is not in a Secret that could be read. */
  writer?: Writer;
  /** Absent if its source could not be read. */
  source?: { versionFile?: VersionFile };
}

const held = 'a plan with changes waits for approval by ID, even under auto';

export function engineSummary({ writer, source }: EngineFacts): string {
  const name = writer?.name ?? writer?.likely;
  const by = [name ? engineTitles[name] : 'version', writer?.version].filter(Boolean).join(' ');
  return [
    writer
      ? `State was written by ${by}.`
      : 'Its state was not read here. The first plan checks which engine wrote it.',
    ...(source ? [] : ['Its source was not read here. Version files in it count only once spec.engine is set.']),
  ].join(' ');
}

function aboutState(spec: TerraformSpec, writer: Writer | undefined): string | undefined {
  const [wanted, version] = [engineNameOf(spec), engineVersionOf(spec)];
  const owner = { name: writer?.name ?? writer?.likely, version: writer?.version };
  if (owner.name && wanted && owner.name !== wanted)
    return `spec.engine is ${wanted}, but state belongs to ${engineTitles[owner.name]}, so ${held}.`;
  if (owner.name === 'terraform' && !wanted) {
    const cure = `Keep terraform in the runner image, or set spec.engine to terraform and spec.engineVersion to ${owner.version}.`;
    return `State belongs to Terraform, and the stock image has only OpenTofu. With that, ${held}. ${cure}`;
  }
  if (version)
    return (
      engineChange(owner, { name: wanted ?? 'tofu', version }) &&
      `State was written by ${owner.version}, which is newer than spec.engineVersion, so ${held}.`
    );
  if (wanted === 'terraform' || !engineChange(owner, { name: 'tofu', version: fallbackOpenTofu })) return undefined;
  return `State was written by ${owner.version}. If the runner image has an older OpenTofu, ${held}. Check the image with "tofu version", or set spec.engineVersion to ${owner.version}.`;
}

export function engineWarnings(spec: TerraformSpec, { writer, source }: EngineFacts, mayHaveState: boolean): string[] {
  const file = source?.versionFile;
  const isOpen = !spec.engine && !spec.engineVersion;
  return [
    aboutState(spec, writer),
    !writer &&
      mayHaveState &&
      !spec.engineVersion &&
      spec.engine !== 'terraform' &&
      `tofu-controller ships OpenTofu ${upstreamOpenTofu}. If the runner image has an older one, ${held}.`,
    isOpen &&
      spec.runnerPodTemplate?.spec?.image &&
      'tofu-controller prefers a terraform in the runner image to tofu. If the image has one, keep it there.',
    file &&
      (spec.engine
        ? `${file.path} says ${file.line.slice(0, 200)}. tofu-controller ignored it, and nigari follows it, since spec.engine is set.`
        : ignoredVersionFile(file)),
  ].flatMap((line) => line || []);
}
