export { installAwsTools as default } from '../support/tools.ts';
