import { keyOf, type ObjectName } from '../../src/model/objects.ts';
import { pathOf } from '../lib/router.ts';

export const ObjectLink = ({ object, view = '' }: { object: ObjectName; view?: string }) => (
  <a href={pathOf(object) + view}>{keyOf(object)}</a>
);
