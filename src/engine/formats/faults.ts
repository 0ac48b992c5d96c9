// Tells an engine's errors apart.
import { type Diagnostic, EngineError, StalePlan } from './diagnostics.ts';

/** What the engine says of code or variables alone, before any provider or backend is involved. */
const inCode = new RegExp(
  `^(${[
    'Argument or block definition required',
    'Argument definition required',
    'Attribute redefined',
    'Call to unknown function',
    'Cycle: .*',
    'Duplicate .*',
    'Extraneous .*',
    'Invalid (block definition|character|escape sequence|expression|JSON .*|multi-line string|reference|resource type)',
    "Invalid ('for' expression|single-argument block definition|type specification|value for (input )?variable)",
    'Missing (argument separator|attribute separator|expression|item separator|key/value separator|name for .*)',
    'Missing (newline after .*|required argument|resource instance key|.* in conditional|close .*)',
    'No value for required variable',
    'Reference to undeclared .*',
    'Unbalanced parentheses',
    'Unclosed .*',
    'Unsupported (argument|block type|operator)',
    'Unterminated .*',
  ].join('|')})$`,
);

/** Whether only an edit can fix these errors. A remote module may be fixed at its source, so its errors may pass. */
export const needEdit = (diagnostics: Diagnostic[]): boolean =>
  diagnostics.some(({ summary, file }) => inCode.test(summary) && !file?.startsWith('.terraform/'));

/** What the engine's parser says, before it has evaluated anything. */
const inSyntax = new RegExp(
  `^(${[
    '(Argument or block|Argument) definition required',
    'Extra characters after .*',
    'Extraneous data after value',
    "Invalid ('for' expression|attribute name|character( encoding)?|escape sequence|expression|multi-line string)",
    'Invalid ((single-argument )?block definition|JSON (keyword|number|string)|object property name|start of value)',
    'Missing ((argument|attribute|item|key/value) separator|attribute seperator.*|property value colon)',
    'Missing (expression|newline after .*|.* in conditional|close .*|JSON value|value|object value)',
    'Mismatched (braces|brackets)',
    'Root value must be object',
    'Trailing comma in .*',
    'Unbalanced parentheses',
    'Unclosed .*',
    'Unsupported operator',
    'Unterminated .*',
  ].join('|')})$`,
);

/** The files that the engine could not parse, from the module's folder. */
export const unparsableIn = (diagnostics: Diagnostic[]): string[] => [
  ...new Set(diagnostics.flatMap(({ summary, file }) => (file && inSyntax.test(summary) ? file : []))),
];

/** Terragrunt writes each as `file:line,columns: summary; detail`. These paths start at the source's root. */
export const unparsableForTerragrunt = (diagnostics: Diagnostic[]): string[] =>
  unparsableIn(
    diagnostics
      .flatMap(({ detail }) => [...detail.matchAll(/^(\S.*?):\d+,[\d,-]+: ([^;\n]+);/gm)])
      .map(([, file, summary = '']) => ({ file, summary, detail: '' })),
  );

export const unmarkedOutputs = (diagnostics: Diagnostic[]): Diagnostic[] =>
  diagnostics.filter(({ summary }) => summary === 'Output refers to sensitive values');

/** Whether a provider had made this resource and then said that it is not there. */
export const vanishedIn = (diagnostics: Diagnostic[], address: string): boolean =>
  diagnostics.some(({ detail }) => {
    const text = detail.replace(/\s+/g, ' ');
    return (
      text.includes(`changes to ${address.replace(/\s+/g, ' ')},`) &&
      /root (object|resource) was present, but now absent/i.test(text)
    );
  });

/** Whether a call to a provider broke off, so that nobody knows what it did. */
export const providerBrokeOff = (diagnostics: Diagnostic[]): boolean =>
  diagnostics.some(({ summary }) =>
    /Plugin did not respond|Request cancelled|Plugin error|plugin crashed/i.test(summary),
  );

export const stateUnsaved = (diagnostics: Diagnostic[]): boolean =>
  diagnostics.some(({ summary }) => /Failed to (save|persist|serialize|write|create local) state/i.test(summary));

// The engines give no error codes, so these read their text.

export const isStalePlan = (error: EngineError): boolean =>
  error instanceof StalePlan ||
  error.says(
    /Saved plan is stale|Saved plan does not match|Inconsistent dependency lock file|plan file was created by/i,
  );

/** Whether the engine finds its folder incomplete. */
export const needsInit = (error: unknown): boolean =>
  error instanceof EngineError &&
  error.says(/\b(tofu|terraform) init\b|plugins are not installed|Failed to load plugin schemas/);

/** Whether the lock could not be taken, because somebody holds it or because the backend is down. */
export const couldNotLock = (error: EngineError): boolean =>
  Boolean(error.lock) || error.says(/Error acquiring the state lock/);

/** Whether the engine got no further than the backend, as when the credentials for that have expired. */
export const couldNotReadState = (error: EngineError): boolean =>
  error.diagnostics.length > 0 &&
  error.diagnostics.every(
    ({ summary, address }) =>
      !address &&
      /^(error loading state|failed to (load|get|refresh|get existing) (state|workspaces)|validating provider credentials|no valid credential sources)/i.test(
        summary,
      ),
  );

/** Whether all errors are about the configuration of a provider, such as its credentials. */
export const providerRefused = ({ diagnostics }: EngineError): boolean =>
  diagnostics.length > 0 && diagnostics.every(({ address = '' }) => /(^|\.)provider\["/.test(address));

export const wantsMigration = (error: EngineError): boolean =>
  error.command === 'init' && error.says(/approval for state migration/);

export const hasUnreadableState = (error: EngineError): boolean => error.says(/Unsupported state file format/);

/** How the engines, their providers and a shell say that a file is not there. */
export const lacksFile = (error: EngineError): boolean =>
  error.says(
    /no such file|no file exists|could not archive missing|Unreadable module directory|cannot open|can't open|\bsh: .*not found|(file|directory|path)\b.{0,200}\b(does not exist|not found)/i,
  );
