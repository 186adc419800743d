# yaml-language-server: $schema=routes.schema.json
# Store this file outside every route: whoever can write it steers the publisher.
version: 1

# For every route, unless it says otherwise.
defaults:
  metadata_location: s3://example-lake/metadata/  # with the stack, its output MetadataLocation
  max_row_loss: 50%

routes:
  # A nightly export with a manifest: a database for each of the last seven, and one for the newest.
  shop:
    location: s3://example-lake/exports/shop/
    publish_schema_pattern: lx_{schema}_{date}
    latest_schema_pattern: lx_{schema}
    keep_exports: 7
    max_age: 26h
    # Out of the tables, but still in the files.
    exclude_columns: [crm.customers.national_id]

  # Another team, whose public.users must not take the name of anyone else's.
  billing:
    location: s3://example-lake/exports/billing/
    publish_schema_pattern: "{schema}_billing"  # quote a value that starts with { or *
    include: [public.*]
    exclude: ["*.tmp_*"]

  # Firehose writes no manifest, so maintain publishes the folder.
  clicks:
    location: s3://example-logs/firehose/
    path_pattern: firehose/{table}/{year}/{month}/{day}/{hour}
    publish_schema_pattern: web
    scan: true
    prune_missing: true
