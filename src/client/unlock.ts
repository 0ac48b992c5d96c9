import type { TerraformSpec } from '../model/schema/terraform.ts';

/** The `tfstate` that breaks this lock. `auto` already covers it, and must still hold afterwards. */
export const unlocking = ({ tfstate }: TerraformSpec, lockIdentifier: string): TerraformSpec['tfstate'] => ({
  ...tfstate,
  forceUnlock: tfstate?.forceUnlock === 'auto' ? 'auto' : 'yes',
  lockIdentifier,
});
