import type { JobInputs } from '../../model/job.ts';
import type { WantedPreview } from '../../plan/facts.ts';
import type { ModuleFiles } from '../files/module-files.ts';

/** A preview with all that its job needs. */
export interface PreviewWork extends WantedPreview, Pick<ModuleFiles, 'widen'> {
  inputs: JobInputs;
}
