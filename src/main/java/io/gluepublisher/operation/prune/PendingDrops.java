package io.gluepublisher.operation.prune;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.glue.GlueCatalog;
import io.gluepublisher.aws.glue.GlueListing;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.commit.PendingDrop;
import io.gluepublisher.commit.TableDrop;
import io.gluepublisher.commit.UndoStore;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.Results;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableGlob;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.state.HistoryEntry;
import io.gluepublisher.table.state.PublishedTable;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans the drops of one prune, and finishes them together with those that earlier runs have left.
 */
final class PendingDrops {
  /** A note whose table stays, or whose database is unknown here, is deleted at this age. */
  private static final Duration MAX_AGE = Duration.ofDays(1);

  private record Entry(RunContext context, PendingDrop drop, @Nullable S3Uri note) {}

  private final Map<TableName, Entry> entries = new ConcurrentHashMap<>();
  private final Map<GlueCatalog, Map<String, String>> databases = new ConcurrentHashMap<>();

  /**
   * Only what the table reaches is its own: other tables, and other catalogs, can share its
   * folders.
   */
  TableDrop plan(RunContext context, PublishedTable table, boolean dropsDatabase) {
    TableName name = table.name();
    Set<S3Uri> metadata = new TreeSet<>();
    // The setting may have changed since the table was made.
    Stream.concat(
            context.settings().metadataFoldersOf(name).stream(),
            MetadataFolders.of(name, table.definition()).stream())
        .distinct()
        .forEach(folders -> metadata.addAll(reachedIn(folders, table, context.aws())));
    S3Uri root = context.settings().metadataLocation();
    String catalog = root == null ? null : identityOf(context, name.database());
    List<String> objects = metadata.stream().map(S3Uri::toString).toList();
    PendingDrop drop =
        new PendingDrop(name, catalog, context.settings().routeName(), dropsDatabase, objects);
    return new TableDrop(table, drop, root == null || catalog == null ? null : drop.noteIn(root));
  }

  private static Set<S3Uri> reachedIn(MetadataFolders folders, PublishedTable table, Services aws) {
    FormatContext formats =
        new FormatContext(aws, folders, new FolderListings(), new Findings(), false);
    Set<S3Uri> objects = new HashSet<>(TableFormats.metadataOf(formats, CurrentTable.of(table)));
    List<HistoryEntry.Undo> records =
        table.history().undoRecords().stream().map(HistoryEntry.Undo::committed).toList();
    objects.addAll(new UndoStore(aws.storage(), folders).reachedBy(records));
    aws.storage().list(folders.footersFolder()).forEach(segment -> objects.add(segment.uri()));
    return objects;
  }

  void add(RunContext context, TableDrop done) {
    entries.put(done.table().name(), new Entry(context, done.rest(), done.note()));
  }

  /** For a dry run, which has no note. */
  void expect(RunContext context, TableName table, boolean dropsDatabase) {
    entries.put(
        table,
        new Entry(context, new PendingDrop(table, null, null, dropsDatabase, List.of()), null));
  }

  /** Takes up the notes that earlier runs have left for these routes' tables. */
  void findEarlier(List<RunContext> routes, TableGlob glob, boolean dryRun) {
    Map<S3Uri, List<RunContext>> byRoot =
        routes.stream()
            .filter(route -> route.settings().metadataLocation() != null)
            .collect(groupingBy(route -> requireNonNull(route.settings().metadataLocation())));
    for (Map.Entry<S3Uri, List<RunContext>> root : byRoot.entrySet()) {
      S3Storage storage = root.getValue().get(0).storage();
      try {
        for (StoredObject note : storage.list(PendingDrop.folderIn(root.getKey()))) {
          takeUp(note, root.getValue(), glob, dryRun);
        }
      } catch (ExportRejectedException e) {
        // A Hive table needs no right to metadata_location, and then has no note.
      }
    }
  }

  private void takeUp(StoredObject note, List<RunContext> routes, TableGlob glob, boolean dryRun) {
    RunContext reader = routes.get(0);
    PendingDrop drop = PendingDrop.read(note.uri(), reader.storage()).orElse(null);
    RunContext route =
        drop == null
            ? reader
            : routes.stream()
                .filter(each -> Objects.equals(each.settings().routeName(), drop.route()))
                .findAny()
                .orElse(null);
    if (route == null || (drop != null && !glob.matches(drop.table()))) {
      return;
    }
    if (drop != null
        && Objects.equals(drop.catalog(), identityOf(route, drop.table().database()))
        && new GlueTables(route.glue()).get(drop.table()).isEmpty()) {
      entries.put(drop.table(), new Entry(route, drop, note.uri()));
    } else if (!dryRun && note.storedAt().plus(MAX_AGE).isBefore(route.clock().now())) {
      route.storage().delete(List.of(note.uri()));
    }
  }

  /**
   * Deletes the dropped tables' metadata, then the dated databases that are empty, then the notes.
   */
  PruneReport finish(RunContext run, boolean dryRun) {
    Results<Entry> cleared =
        run.each(
            List.copyOf(entries.values()),
            entry -> entry.drop.table(),
            entry -> clear(entry, dryRun));
    Map<String, List<Entry>> byDatabase =
        cleared.values().stream().collect(groupingBy(entry -> entry.drop.table().database()));
    // A note counts only while its database exists.
    Set<String> unfinished =
        entries.keySet().stream()
            .filter(cleared::hasFailed)
            .map(TableName::database)
            .collect(toSet());
    Function<String, List<String>> finish =
        name ->
            finish(name, requireNonNull(byDatabase.get(name)), !unfinished.contains(name), dryRun);
    Results<String> gone =
        run.each(List.copyOf(byDatabase.keySet()), name -> "the database " + name, finish);
    return new PruneReport(List.of(), gone.values(), Lists.concat(cleared.errors(), gone.errors()));
  }

  private static List<Entry> clear(Entry entry, boolean dryRun) {
    if (!dryRun) {
      entry.drop.deleteMetadata(entry.context.aws());
    }
    return List.of(entry);
  }

  /** Gives the database if it goes. */
  private static List<String> finish(
      String database, List<Entry> dropped, boolean mayGo, boolean dryRun) {
    RunContext context = dropped.get(0).context;
    Set<TableName> tables = dropped.stream().map(entry -> entry.drop.table()).collect(toSet());
    boolean goes =
        mayGo
            && dropped.stream().anyMatch(entry -> entry.drop.dropsDatabase())
            && (dryRun
                ? PendingDrop.hasOnly(tables, database, context.glue())
                : PendingDrop.dropIfEmpty(database, context.glue()));
    if (!dryRun) {
      context.storage().delete(dropped.stream().map(Entry::note).filter(Objects::nonNull).toList());
    }
    return goes ? List.of(database) : List.of();
  }

  /** Null if the database is gone, or the catalog cannot be listed. */
  private @Nullable String identityOf(RunContext context, String database) {
    String identity =
        databases.computeIfAbsent(context.glue(), PendingDrops::identitiesIn).get(database);
    return identity == null ? null : context.settings().catalogId() + " " + identity;
  }

  private static Map<String, String> identitiesIn(GlueCatalog glue) {
    try {
      return new GlueListing(glue).databaseIdentities();
    } catch (ExportRejectedException e) {
      return Map.of();
    }
  }
}
