package io.gluepublisher.aws;

import io.gluepublisher.aws.glue.GlueCatalog;
import io.gluepublisher.aws.glue.PartitionReader;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;

/** What does I/O for one invocation. It holds no settings. */
public record Services(
    S3Storage storage, GlueCatalog glue, BoundedExecutor executor, Deadline deadline) {
  public TimeSource clock() {
    return deadline.clock();
  }

  public PartitionReader partitionsOf(TableName table, TableDefinition current) {
    return new PartitionReader(glue, table, current.storage().columns(), executor);
  }
}
