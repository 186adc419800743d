package io.gluepublisher.aws.glue;

import static io.gluepublisher.aws.glue.GlueCatalog.unless;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.table.CatalogIndex;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.GlueLimits;
import io.gluepublisher.table.LegalNames;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.UnmanagedFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.AlreadyExistsException;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.CreateDatabaseRequest;
import software.amazon.awssdk.services.glue.model.CreateTableRequest;
import software.amazon.awssdk.services.glue.model.CreateTableResponse;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GetDatabaseRequest;
import software.amazon.awssdk.services.glue.model.GetTablesRequest;
import software.amazon.awssdk.services.glue.model.GetTablesResponse;
import software.amazon.awssdk.services.glue.model.PartitionIndex;
import software.amazon.awssdk.services.glue.model.Table;

/** Looks up an export's tables, and creates tables along with the databases that they need. */
public final class GlueDatabases {
  /** With fewer tables, one GetTable for each is just as fast. */
  private static final int MIN_FOR_GET_TABLES = 4;

  private static final int PAGE = 100;
  private static final int MAX_EXPRESSION = 2048;

  private final GlueCatalog glue;
  private final @Nullable S3Uri metadataLocation;

  /** Whether each database exists, where that is known. */
  private final Map<String, Boolean> exists = new ConcurrentHashMap<>();

  private final Map<String, Object> creationLocks = new ConcurrentHashMap<>();
  private final Map<TableName, Optional<CatalogTable>> prefetched = new ConcurrentHashMap<>();
  private final Map<String, Map<TableName, CatalogTable>> firstPages = new ConcurrentHashMap<>();
  private final Map<TableName, RuntimeException> failures = new ConcurrentHashMap<>();
  private final Map<TableName, PublishException> hidden = new ConcurrentHashMap<>();

  public GlueDatabases(GlueCatalog glue, @Nullable S3Uri metadataLocation) {
    this.glue = glue;
    this.metadataLocation = metadataLocation;
  }

  /** Reads many tables in few calls. Each result serves that table's first {@link #lookUp}. */
  public void prefetch(List<TableName> names, BoundedExecutor executor) {
    if (names.size() < MIN_FOR_GET_TABLES) {
      executor.forEach(names, this::prefetchOne);
      return;
    }
    Map<String, List<TableName>> all =
        names.stream()
            .filter(name -> name.table().length() <= GlueLimits.MAX_NAME)
            .collect(groupingBy(TableName::database));
    List<List<TableName>> byDatabase =
        Lists.without(all.values(), few -> few.size() < MIN_FOR_GET_TABLES);
    List<List<TableName>> batches = new ArrayList<>();
    for (List<TableName> rest : executor.map(byDatabase, this::prefetchFirstPage)) {
      int longest = rest.stream().mapToInt(name -> name.table().length()).max().orElse(0);
      if (rest.size() >= MIN_FOR_GET_TABLES) {
        batches.addAll(Lists.batches(rest, Math.min(PAGE, MAX_EXPRESSION / (longest + 1))));
      }
    }
    executor.forEach(batches, this::prefetchByName);
  }

  private void prefetchOne(TableName name) {
    try {
      if (name.table().length() <= GlueLimits.MAX_NAME
          && name.database().length() <= GlueLimits.MAX_NAME) {
        prefetched.put(name, lookUp(name));
      }
    } catch (RuntimeException e) {
      failures.put(name, e);
    }
  }

  /** The tables on a database's first page, the export's or not. Empty unless it was prefetched. */
  public Map<TableName, CatalogTable> firstPageOf(String database) {
    return firstPages.getOrDefault(database, Map.of());
  }

  /**
   * With no expression, this page is all of a small database. Returns the names still to look for.
   */
  private List<TableName> prefetchFirstPage(List<TableName> names) {
    Optional<Map<TableName, CatalogTable>> page = prefetchPage(names, null);
    page.ifPresent(tables -> firstPages.put(names.get(0).database(), tables));
    return page.isEmpty()
        ? List.of()
        : names.stream().filter(name -> !prefetched.containsKey(name)).toList();
  }

  private void prefetchByName(List<TableName> names) {
    // A legal name contains no regular expression metacharacter, but one from catalog_tables may.
    List<TableName> plain =
        names.stream()
            .filter(name -> name.table().equals(LegalNames.sanitize(name.table())))
            .toList();
    if (!plain.isEmpty()) {
      prefetchPage(plain, plain.stream().map(TableName::table).collect(joining("|")));
    }
  }

  /**
   * Reads one page: Glue may filter after paging, so following NextToken could scan the whole
   * database. Empty if the call is refused.
   */
  private Optional<Map<TableName, CatalogTable>> prefetchPage(
      List<TableName> names, @Nullable String expression) {
    String database = names.get(0).database();
    var request =
        GetTablesRequest.builder().databaseName(database).expression(expression).maxResults(PAGE);
    Optional<GetTablesResponse> page;
    try {
      page =
          glue.call(
              database, request, unless(GlueClient::getTables, EntityNotFoundException.class));
    } catch (ExportRejectedException e) {
      // glue:GetTables only saves time. Each table's own GetTable reports any real problem.
      return Optional.empty();
    }
    exists.put(database, page.isPresent());
    Map<TableName, CatalogTable> tables = new HashMap<>();
    for (Table table : page.map(GetTablesResponse::tableList).orElse(List.of())) {
      tables.put(new TableName(database, table.name()), GlueConverter.table(table));
    }
    boolean isComplete = page.isEmpty() || GlueCatalog.isLastPage(page.get().nextToken());
    names.stream()
        .filter(name -> isComplete || tables.containsKey(name))
        .forEach(name -> prefetched.put(name, Optional.ofNullable(tables.get(name))));
    return Optional.of(tables);
  }

  /**
   * Lake Formation can deny access where a database is merely missing. A table that it hides in
   * this way counts as new until its database has been created.
   */
  public Optional<CatalogTable> lookUp(TableName name) {
    RuntimeException failure = failures.remove(name);
    if (failure != null) {
      throw failure;
    }
    Optional<CatalogTable> known = prefetched.remove(name);
    if (known != null) {
      return known;
    }
    boolean databaseExists = exists.getOrDefault(name.database(), false);
    try {
      Optional<CatalogTable> table =
          new GlueTables(glue).get(name, () -> exists.put(name.database(), false));
      hidden.remove(name);
      table.ifPresent(unused -> exists.put(name.database(), true));
      return table;
    } catch (ExportRejectedException e) {
      if (databaseExists || !e.origin().isLakeFormation()) {
        throw e;
      }
      hidden.put(name, e);
      return Optional.empty();
    }
  }

  /** Whether Lake Formation refused the last look-up of this table. */
  public boolean isHidden(TableName name) {
    return hidden.containsKey(name);
  }

  /**
   * Creates a hidden table's database, and looks the table up again. If access is still denied, a
   * grant is missing, and that is thrown.
   */
  public boolean createDatabaseAndRecheck(TableName name, @Nullable String description) {
    try {
      createDatabase(name.database(), description, false);
    } catch (ExportRejectedException e) {
      throw PublishException.of(List.of(requireNonNull(hidden.get(name)), e));
    }
    return lookUp(name).isPresent();
  }

  /** False if the table may exist already, perhaps from an earlier attempt of this same write. */
  public boolean createTable(
      TableName name,
      TableDefinition definition,
      List<CatalogIndex> indexes,
      @Nullable String databaseDescription) {
    List<PartitionIndex> inputs = indexes.stream().map(GlueIndexes::input).toList();
    var create =
        CreateTableRequest.builder()
            .tableInput(GlueConverter.input(name.table(), definition, UnmanagedFields.NONE))
            .partitionIndexes(inputs.isEmpty() ? null : inputs);
    for (int attempt = 0; attempt < 2; attempt++) {
      // Using a database that exists must not need glue:CreateDatabase.
      createDatabase(name.database(), databaseDescription, true);
      Optional<Optional<CreateTableResponse>> reply =
          glue.call(
              name,
              create,
              unless(unlessExists(GlueClient::createTable), EntityNotFoundException.class));
      if (reply.isPresent()) {
        return reply.get().isPresent();
      }
      exists.put(name.database(), false);
    }
    return false;
  }

  /** Makes no call unless a look-up has found the database missing. */
  public void createIfMissing(String database, @Nullable String description) {
    createDatabase(database, description, true);
  }

  private void createDatabase(
      String database, @Nullable String description, boolean isAssumedToExist) {
    synchronized (creationLocks.computeIfAbsent(database, unused -> new Object())) {
      if (!exists.getOrDefault(database, isAssumedToExist)) {
        String location =
            metadataLocation == null
                ? null
                : MetadataFolders.ofDatabase(metadataLocation, database).toString();
        var request =
            CreateDatabaseRequest.builder()
                .databaseInput(
                    input -> input.name(database).description(description).locationUri(location));
        glue.call(database, request, unlessExists(GlueClient::createDatabase));
        exists.put(database, true);
      }
    }
  }

  private static <Q, R> BiFunction<GlueClient, Q, Optional<R>> unlessExists(
      BiFunction<GlueClient, Q, R> create) {
    return unless(create, AlreadyExistsException.class, ConcurrentModificationException.class);
  }

  /** For a step before CreateTable, which would otherwise show that the database is missing. */
  public void requireDatabase(String database, @Nullable String description) {
    if (!exists.containsKey(database)) {
      exists.putIfAbsent(
          database,
          glue.call(
                  database,
                  GetDatabaseRequest.builder().name(database),
                  unless(GlueClient::getDatabase, EntityNotFoundException.class))
              .isPresent());
    }
    createIfMissing(database, description);
  }
}
