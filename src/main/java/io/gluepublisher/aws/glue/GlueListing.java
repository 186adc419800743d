package io.gluepublisher.aws.glue;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableName;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.Database;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GetDatabasesRequest;
import software.amazon.awssdk.services.glue.model.GetDatabasesResponse;
import software.amazon.awssdk.services.glue.model.GetTablesRequest;
import software.amazon.awssdk.services.glue.model.GetTablesResponse;
import software.amazon.awssdk.services.glue.model.GetUserDefinedFunctionsRequest;
import software.amazon.awssdk.services.glue.model.GetUserDefinedFunctionsResponse;

/**
 * Lists databases and tables to the last page. Glue leaves out those that the caller may not see.
 */
public record GlueListing(GlueCatalog glue) {
  private static final int PAGE = 100;

  public List<String> databases() {
    return allDatabases().stream().map(Database::name).toList();
  }

  public List<String> databasesNewestFirst() {
    return allDatabases().stream()
        .sorted(
            comparing((Database database) -> requireNonNullElse(database.createTime(), Instant.MIN))
                .thenComparing(Database::name)
                .reversed())
        .map(Database::name)
        .toList();
  }

  private List<Database> allDatabases() {
    return GlueCatalog.pages(
            token ->
                glue.call(
                    "glue:GetDatabases",
                    "the catalog",
                    GetDatabasesRequest.builder().maxResults(PAGE).nextToken(token).build(),
                    GlueClient::getDatabases),
            GetDatabasesResponse::nextToken)
        .flatMap(page -> page.databaseList().stream())
        .toList();
  }

  /**
   * The tables whose names pass the test; none if the database does not exist. They may lack a
   * VersionId.
   */
  public Map<TableName, CatalogTable> tables(String database, Predicate<TableName> isWanted) {
    Map<TableName, CatalogTable> tables = new LinkedHashMap<>();
    GlueCatalog.pages(token -> tablesPage(database, token), GetTablesResponse::nextToken)
        .flatMap(page -> page.tableList().stream())
        .forEach(
            table -> {
              TableName name = new TableName(database, table.name());
              if (isWanted.test(name)) {
                tables.put(name, GlueConverter.table(table));
              }
            });
    return tables;
  }

  /** Glue may filter after paging, so an Expression would save no call. */
  private GetTablesResponse tablesPage(String database, @Nullable String token) {
    GetTablesRequest request =
        GetTablesRequest.builder().databaseName(database).maxResults(PAGE).nextToken(token).build();
    return glue.call(
            "glue:GetTables",
            database,
            request,
            GlueCatalog.unless(GlueClient::getTables, EntityNotFoundException.class))
        .orElse(GetTablesResponse.builder().build());
  }

  /** For each database, what tells it from one of its name in another catalog. */
  public Map<String, String> databaseIdentities() {
    return allDatabases().stream()
        .collect(
            toMap(
                Database::name,
                database -> database.catalogId() + " " + database.createTime(),
                (one, other) -> one));
  }

  public boolean hasFunctions(String database) {
    return GlueCatalog.pages(
            token ->
                glue.call(
                        "glue:GetUserDefinedFunctions",
                        database,
                        GetUserDefinedFunctionsRequest.builder()
                            .databaseName(database)
                            .pattern(".*")
                            .nextToken(token)
                            .build(),
                        GlueCatalog.unless(
                            GlueClient::getUserDefinedFunctions, EntityNotFoundException.class))
                    .orElse(GetUserDefinedFunctionsResponse.builder().build()),
            GetUserDefinedFunctionsResponse::nextToken)
        .anyMatch(page -> !page.userDefinedFunctions().isEmpty());
  }
}
