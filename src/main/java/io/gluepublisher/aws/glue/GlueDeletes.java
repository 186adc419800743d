package io.gluepublisher.aws.glue;

import static io.gluepublisher.aws.glue.GlueCatalog.unless;

import io.gluepublisher.aws.ServiceCaller.Permit;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.table.TableName;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.DeleteDatabaseRequest;
import software.amazon.awssdk.services.glue.model.DeleteTableRequest;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;

/** Deletes tables and databases. Neither call takes a condition, so the permit has to check it. */
public record GlueDeletes(GlueCatalog glue) {
  /** A table that is already gone is no fault. */
  public void deleteTable(TableName name, Permit permit) {
    DeleteTableRequest request =
        DeleteTableRequest.builder().databaseName(name.database()).name(name.table()).build();
    namingTheRight(
        () ->
            glue.call(
                "glue:DeleteTable",
                name,
                permit,
                request,
                unless(GlueClient::deleteTable, EntityNotFoundException.class)));
  }

  /** Glue deletes whatever is in the database too. */
  public void deleteDatabase(String database, Permit permit) {
    DeleteDatabaseRequest request = DeleteDatabaseRequest.builder().name(database).build();
    namingTheRight(
        () ->
            glue.call(
                "glue:DeleteDatabase",
                database,
                permit,
                request,
                unless(GlueClient::deleteDatabase, EntityNotFoundException.class)));
  }

  private static void namingTheRight(Runnable call) {
    try {
      call.run();
    } catch (ExportRejectedException e) {
      throw e.code() == ErrorCode.ACCESS_DENIED
          ? e.withNote("The stack's function may drop only if the parameter AllowDrop is true.")
          : e;
    }
  }
}
