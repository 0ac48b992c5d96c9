// The arguments of resources and data sources that are known to be paths, and to lead to nothing but what they name.

/** A `written` file is replaced without being read. */
export type PathUse = 'file' | 'folder' | 'written';

const uses = new Map<string, Record<string, PathUse>>([
  ['archive_file', { source_dir: 'folder', source_file: 'file', output_path: 'written' }],
  // A refresh compares the file with the content that was written to it.
  ['local_file', { filename: 'file', source: 'file' }],
  ['local_sensitive_file', { filename: 'file', source: 'file' }],
  ['aws_lambda_function', { filename: 'file' }],
  ['aws_lambda_layer_version', { filename: 'file' }],
  ['aws_s3_object', { source: 'file' }],
  ['aws_s3_bucket_object', { source: 'file' }],
  ['azurerm_storage_blob', { source: 'file' }],
  ['google_storage_bucket_object', { source: 'file' }],
]);

export const pathArgumentsOf = (type: string): Map<string, PathUse> => new Map(Object.entries(uses.get(type) ?? {}));
