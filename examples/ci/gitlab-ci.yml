# Copy to .gitlab-ci.yml, and add the masked and protected variable NIGARI_PLAN_KEY. See docs/ci.md.
stages: [plan, apply]

variables:
  NIGARI_PASS_ENV: AWS_*
  # The data folder has to belong to the image's user, and GitLab makes .nigari as root when it unpacks the artifacts.
  DATA_FOLDER: .nigari/data

.nigari:
  image:
    name: ghcr.io/OWNER/nigari:0.1.0
    entrypoint: [""]
  resource_group: infrastructure

plan:
  extends: .nigari
  stage: plan
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - nigari run . --data "$DATA_FOLDER" --plan-only --plan-store .nigari/plans --summary .nigari/plan.md || test $? = 2
    - nigari rollout show --data "$DATA_FOLDER" -o json > .nigari/rollout.json
    - node -p 'require("./.nigari/rollout.json").id ?? ""' > .nigari/rollout
  artifacts:
    when: always
    paths: [.nigari/plans, .nigari/rollout, .nigari/plan.md]

apply:
  extends: .nigari
  stage: apply
  needs: [plan]
  environment: production
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
  script:
    - rollout=$(cat .nigari/rollout)
    - if [ -z "$rollout" ]; then echo 'Nothing waits.'; exit 0; fi
    - nigari run . --data "$DATA_FOLDER" --changed --plan-only --plan-store .nigari/plans --summary .nigari/apply.md || test $? = 2
    - nigari rollout approve "$rollout" --data "$DATA_FOLDER"
    - nigari run . --data "$DATA_FOLDER" --changed --plan-store .nigari/plans --summary .nigari/apply.md
  artifacts:
    when: always
    paths: [.nigari/apply.md]
