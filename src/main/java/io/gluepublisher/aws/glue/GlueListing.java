package io.gluepublisher.aws.glue;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.catalog.CatalogTable;
import io.gluepublisher.catalog.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.Database;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GetDatabasesRequest;
import software.amazon.awssdk.services.glue.model.GetDatabasesResponse;
import software.amazon.awssdk.services.glue.model.GetTablesRequest;
import software.amazon.awssdk.services.glue.model.GetTablesResponse;
import software.amazon.awssdk.services.glue.model.Table;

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
    List<Database> all = new ArrayList<>();
    String token = null;
    do {
      GetDatabasesRequest request =
          GetDatabasesRequest.builder().maxResults(PAGE).nextToken(token).build();
      GetDatabasesResponse page =
          glue.call("glue:GetDatabases", "the catalog", request, GlueClient::getDatabases);
      all.addAll(page.databaseList());
      token = page.nextToken();
    } while (!GlueCatalog.isLastPage(token));
    return all;
  }

  /**
   * The tables whose names pass the test; none if the database does not exist. They may lack a
   * VersionId.
   */
  public Map<TableName, CatalogTable> tables(String database, Predicate<TableName> isWanted) {
    Map<TableName, CatalogTable> tables = new LinkedHashMap<>();
    String token = null;
    do {
      // Glue may filter after paging, so an Expression would save no call.
      GetTablesRequest request =
          GetTablesRequest.builder()
              .databaseName(database)
              .maxResults(PAGE)
              .nextToken(token)
              .build();
      Optional<GetTablesResponse> page =
          glue.call(
              "glue:GetTables",
              database,
              request,
              GlueCatalog.unless(GlueClient::getTables, EntityNotFoundException.class));
      for (Table table : page.map(GetTablesResponse::tableList).orElse(List.of())) {
        TableName name = new TableName(database, table.name());
        if (isWanted.test(name)) {
          tables.put(name, GlueConverter.table(table));
        }
      }
      token = page.map(GetTablesResponse::nextToken).orElse(null);
    } while (!GlueCatalog.isLastPage(token));
    return tables;
  }
}
