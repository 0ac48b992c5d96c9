// The CustomResourceDefinitions, made from the model's schemas.

import * as z from 'zod';
import { setSpec } from '../../model/schema/set.ts';
import { sourceSpecs } from '../../model/schema/sources.ts';
import { terraformSpec } from '../../model/schema/terraform.ts';
import { isRecord } from '../../support/json.ts';
import { type Kind, kinds, sourceKinds } from '../api/kinds.ts';

type Schema = Record<string, unknown>;

const anything = { 'x-kubernetes-preserve-unknown-fields': true };

/** JSON Schema cut down to what Kubernetes calls a structural schema. */
function structural(schema: Schema): Schema {
  const { $schema, propertyNames, additionalProperties, properties, items, minimum, maximum, ...kept } = schema;
  if (!kept.type) return { ...kept, ...anything };
  if (typeof minimum === 'number' && minimum > Number.MIN_SAFE_INTEGER) kept.minimum = minimum;
  if (isRecord(items)) kept.items = structural(items);
  if (isRecord(properties)) {
    kept.properties = Object.fromEntries(
      Object.entries(properties).map(([name, field]) => [name, structural(field as Schema)]),
    );
  }
  if (!isRecord(additionalProperties)) return kept;
  return {
    ...kept,
    ...(additionalProperties.type ? { additionalProperties: structural(additionalProperties) } : anything),
  };
}

const column = (name: string, jsonPath: string, type = 'string') => ({ name, type, jsonPath });
const age = column('Age', '.metadata.creationTimestamp', 'date');
const readyColumns = (...more: object[]) => [
  column('Ready', '.status.conditions[?(@.type=="Ready")].status'),
  ...more,
  column('Status', '.status.conditions[?(@.type=="Ready")].message'),
  age,
];

// Until a controller has written it, tools that compare generations must not take the object for reconciled.
const observedStatus = { type: 'object', default: { observedGeneration: -1 }, ...anything };

interface Definition {
  description: string;
  spec: z.ZodType;
  status?: Schema;
  columns: object[];
  shortNames: string[];
  /** Versions that are served besides the stored one, with the same schema. */
  alsoServed?: string[];
}

function crd(
  { apiVersion, kind, plural }: Kind,
  { description, spec, status, columns, shortNames, alsoServed = [] }: Definition,
) {
  const [group, stored] = apiVersion.split('/');
  const version = (name?: string) => ({
    name,
    served: true,
    storage: name === stored,
    subresources: status && { status: {} },
    additionalPrinterColumns: columns,
    schema: {
      openAPIV3Schema: {
        type: 'object',
        description,
        properties: {
          apiVersion: { type: 'string' },
          kind: { type: 'string' },
          metadata: { type: 'object' },
          spec: structural(z.toJSONSchema(spec)),
          status,
        },
      },
    },
  });
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
      versions: [stored, ...alsoServed].map(version),
    },
  };
}

const runSpec = z.strictObject({
  terraform: z.string().describe('The Terraform object in the same namespace.').optional(),
  approval: z
    .strictObject({
      run: z.int(),
      planId: z.string(),
      planHash: z.string().describe('The SHA-256 of the stored plan.'),
      by: z.string().describe('The Kubernetes user who approves.'),
      at: z.int().describe("When, in milliseconds since 1970, by that user's clock.").optional(),
      rollout: z
        .strictObject({ id: z.string(), cancelled: z.boolean().optional() })
        .describe('Written by `nigari rollout`. For a preview, run is 0 and planId is the ID of the preview.')
        .optional(),
    })
    .describe('Written by `nigari approve`. It holds for this run, plan ID and stored plan only.')
    .optional(),
});

const planSpec = z.strictObject({
  terraform: z.string().describe('The Terraform object in the same namespace.').optional(),
  text: z.string().describe('Compressed with gzip, in base64. It is absent if it is too large.').optional(),
});

const sourceShortNames = { GitRepository: 'gitrepo', OCIRepository: 'ocirepo', Bucket: undefined };

export function crds({ sources }: { sources: boolean }) {
  const own = [
    crd(kinds.Terraform, {
      description: 'A module that is kept equal to its code.',
      spec: terraformSpec.required({ sourceRef: true }),
      status: observedStatus,
      columns: readyColumns(column('Changes', '.status.plan.changes')),
      shortNames: ['tf'],
      alsoServed: ['v1alpha1'],
    }),
    crd(kinds.TerraformSet, {
      description: 'Keeps a Terraform object for each root module and Terragrunt unit of a source.',
      spec: setSpec.required({ sourceRef: true }),
      status: observedStatus,
      columns: readyColumns(),
      shortNames: ['tfset'],
    }),
    crd(kinds.TerraformRun, {
      description: 'A plan and what became of it. Only the controller writes its status.',
      spec: runSpec,
      status: { type: 'object', ...anything },
      columns: [
        column('Run', '.status.run.number', 'integer'),
        column('Result', '.status.run.result'),
        column('Plan', '.status.run.plan.id'),
        column('Cause', '.status.run.cause.kind'),
        column('Approved By', '.status.run.approval.by'),
        ...Object.entries({ Add: 'create', Change: 'update', Replace: 'replace', Destroy: 'delete' }).map(
          ([name, action]) => column(name, `.status.run.plan.summary.counts.${action}`, 'integer'),
        ),
      ],
      shortNames: ['tfrun'],
    }),
    crd(kinds.TerraformPlan, {
      description: 'The masked text of a plan that waits, or of a preview. Read it with `nigari show plan`.',
      spec: planSpec,
      columns: [column('Terraform', '.spec.terraform'), age],
      shortNames: [],
    }),
  ];
  const flux = (Object.keys(sourceKinds) as (keyof typeof sourceKinds)[]).map((name) =>
    crd(sourceKinds[name], {
      description: "A source in Flux's form, for clusters without Flux.",
      spec: sourceSpecs[name],
      status: observedStatus,
      columns: readyColumns(),
      shortNames: [sourceShortNames[name] ?? []].flat(),
      alsoServed: ['v1beta2'],
    }),
  );
  return sources ? [...own, ...flux] : own;
}
