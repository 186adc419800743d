package io.gluepublisher.aws.glue;

import static io.gluepublisher.aws.glue.GlueCatalog.unless;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import java.util.Optional;
import java.util.function.BiFunction;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GetTableRequest;
import software.amazon.awssdk.services.glue.model.UpdateTableRequest;
import software.amazon.awssdk.services.glue.model.UpdateTableResponse;

/** Reads tables, and updates them with optimistic locking on VersionId. */
public record GlueTables(GlueCatalog glue) {
  public Optional<CatalogTable> get(TableName name) {
    return get(name, () -> {});
  }

  /**
   * Only the wording of Glue's error tells a missing database from a missing table, so {@code
   * onNoDatabase} is a hint: without it, a failed CreateTable shows the same.
   */
  Optional<CatalogTable> get(TableName name, Runnable onNoDatabase) {
    GetTableRequest get =
        GetTableRequest.builder().databaseName(name.database()).name(name.table()).build();
    return glue.call(
        "glue:GetTable",
        name,
        get,
        (client, request) -> {
          try {
            return Optional.of(GlueConverter.table(client.getTable(request).table()));
          } catch (EntityNotFoundException e) {
            if (String.valueOf(e.getMessage())
                .startsWith("Database " + name.database() + " not found")) {
              onNoDatabase.run();
            }
            return Optional.empty();
          }
        });
  }

  /** False if the VersionId has changed, perhaps by an earlier attempt of this same write. */
  public boolean update(
      TableName name, CatalogTable before, TableDefinition definition, boolean archive) {
    if (before.version().isEmpty()) {
      throw ErrorCode.AWS_REFUSED.reject(
          "glue:GetTable on %s gave no VersionId, without which an update could undo another run's."
              + " Check that the endpoint is Glue's.",
          name);
    }
    UpdateTableRequest request =
        UpdateTableRequest.builder()
            .databaseName(name.database())
            .tableInput(GlueConverter.input(name.table(), definition, before.unmanaged()))
            .versionId(before.version())
            .skipArchive(!archive)
            .build();
    BiFunction<GlueClient, UpdateTableRequest, Optional<UpdateTableResponse>> update =
        unless(
            GlueClient::updateTable,
            ConcurrentModificationException.class,
            EntityNotFoundException.class);
    return glue.call("glue:UpdateTable", name, request, update).isPresent();
  }
}
