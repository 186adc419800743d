package io.gluepublisher.source;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.RouteArea;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.scan.parquet.ParquetProbe;
import io.gluepublisher.source.FolderTables.Kind;
import io.gluepublisher.source.FolderTables.Leftover;
import io.gluepublisher.source.FolderTables.Table;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportOrder;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.IncrementalRun;
import io.gluepublisher.source.export.ReadResult;
import io.gluepublisher.source.export.Series;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.TableFolder;
import io.gluepublisher.source.export.WriteMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists a folder for {@link FolderTables}, leaves out what proves not to be Parquet, and makes an
 * export of the rest.
 */
public final class FolderDiscovery {
  /**
   * Enough to show that a table's file is not alone, at a cost that a folder's size does not raise.
   */
  private static final int MAX_NEIGHBOURS = 3;

  private final SourceContext context;
  private final @Nullable StoredObject marker;
  private final NavigableMap<S3Uri, StoredObject> listing = new TreeMap<>();
  private final Set<IgnoredObject> ignored = new LinkedHashSet<>();
  private final List<Table> tables = new ArrayList<>();
  private S3Uri folder;
  private final List<Leftover> unclear = new ArrayList<>();

  private FolderDiscovery(S3Uri uri, SourceContext context, @Nullable StoredObject marker) {
    this.context = context;
    this.marker = marker;
    this.folder = uri;
  }

  private static FolderDiscovery of(
      S3Uri uri, SourceContext context, @Nullable StoredObject marker) {
    FolderDiscovery discovery = new FolderDiscovery(uri, context, marker);
    FolderTables found = discovery.list(uri);
    while (found.tables().stream().anyMatch(discovery::isPartOfOnePartition)) {
      discovery.folder = discovery.folder.parent();
      found = discovery.list(discovery.folder);
    }
    discovery.keepParquet(discovery.withOtherRuns(found), table -> false);
    return discovery;
  }

  /**
   * What one table has among the objects of some of its folders, as a listing of all of {@code
   * export} would give it.
   *
   * @param folders those that were listed; none if that is the whole table
   * @param isPublished the table is known to be Parquet, however bad the files of these folders are
   */
  public static TableContents.Found within(
      ExportTable table,
      S3Uri export,
      Set<S3Uri> folders,
      List<StoredObject> objects,
      SourceContext context,
      boolean isPublished) {
    FolderDiscovery discovery =
        new FolderDiscovery(
            export.contains(table.location()) ? export : table.location(), context, null);
    FolderTables found = discovery.group(discovery.folder, objects);
    discovery.keepParquet(found, each -> isPublished && each.location().equals(table.location()));
    List<StoredObject> files = new ArrayList<>();
    PublishException refusal = null;
    for (Table each : discovery.tables) {
      if (each.location().equals(table.location())
          && each.folder().source().isSameAs(table.source())) {
        files.addAll(each.files());
      }
      refusal =
          each.refusal() != null && each.location().contains(table.location())
              ? each.refusal()
              : refusal;
    }
    for (Leftover each : discovery.unclear) {
      refusal =
          files.isEmpty()
              ? ErrorCode.LAYOUT_INVALID.reject(
                  "%s is not published: %s", each.uri(), each.reason())
              : refusal;
    }
    return new TableContents.Found(
        files,
        discovery.othersOf(List.of(table.location()), files, table.isNamedByFile()),
        table.isNamedByFile(),
        refusal,
        Set.of(),
        folders);
  }

  /** A folder published by hand: its current contents, with no position in the order of exports. */
  public static Export byHand(S3Uri uri, SourceContext context) {
    return of(uri, context, null).requireTable().export(uri, any -> true);
  }

  /**
   * The same for a folder that is about to get a new {@code _manifest.json}, whose old one has no
   * say.
   */
  public static Export forManifest(S3Uri uri, SourceContext context) {
    return of(uri, context, null)
        .requireTable()
        .export(uri, Predicate.not(ManifestGenerator.uriIn(uri)::equals));
  }

  /**
   * The same for a folder that is published on a schedule, where having no file yet is no fault.
   */
  public static ReadResult scanned(S3Uri uri, SourceContext context) {
    FolderDiscovery found = of(uri, context, null);
    return found.isPlainlyEmpty()
        ? new IgnoredObject(uri, "it contains no table: " + found.whyEmpty())
        : found.requireTable().export(uri, any -> true);
  }

  /** The export in a marker file's folder. The marker's LastModified is the export's time. */
  static ReadResult markedBy(StoredObject marker, SourceContext context) {
    FolderDiscovery found = of(marker.uri().parent(), context, marker);
    if (!found.isPlainlyEmpty()) {
      return Export.of(
          marker,
          null,
          found.requireTable().tables.stream()
              .map(table -> found.tableOf(table, table.refusal()))
              .toList(),
          List.copyOf(found.ignored));
    }
    if (found.ignored.isEmpty()) {
      throw context.missing(
          marker,
          "there is no data file beside %s. Check that the export wrote some.",
          marker.uri());
    }
    return new IgnoredObject(marker.uri(), "its folder contains no table: " + found.whyEmpty());
  }

  static List<S3Uri> urisOf(List<StoredObject> objects) {
    return objects.stream().map(StoredObject::uri).toList();
  }

  private FolderTables list(S3Uri listed) {
    return group(listed, context.list(listed));
  }

  private FolderTables group(S3Uri listed, List<StoredObject> objects) {
    Optional<RouteArea> route = Optional.ofNullable(context.allowed().route());
    for (StoredObject object : objects) {
      route
          .flatMap(own -> own.innerRouteOf(object.uri()))
          .ifPresentOrElse(
              inner -> ignored.add(new IgnoredObject(inner, "it is another route's folder")),
              () -> listing.put(object.uri(), object));
    }
    return FolderTables.of(listed, listing.values(), marker, context.settings(), context.layout());
  }

  /**
   * Whether the folder is a sub-folder of a partition, or of an unpartitioned table. Its sibling
   * folders then belong to the export too.
   */
  private boolean isPartOfOnePartition(Table table) {
    if (!table.location().contains(folder)
        || table.location().equals(folder)
        || TableFolder.isPartition(folder)) {
      return false;
    }
    int level = table.location().foldersTo(folder).size() - 1;
    return table.folder().keys().stream().noneMatch(key -> key.level() == level);
  }

  /** The folder of one of LakeXpress's runs gives its tables as the folder of all the runs does. */
  private FolderTables withOtherRuns(FolderTables found) {
    List<Table> inRun =
        found.tables().stream()
            .filter(
                table ->
                    RunChains.runOf(table).isPresent()
                        && !folder.contains(IncrementalRun.baseOf(table.location())))
            .toList();
    if (inRun.isEmpty()) {
      return found;
    }
    S3Uri base = IncrementalRun.baseOf(inRun.get(0).location());
    context.allowed().require(base);
    Set<SourceTable> own = inRun.stream().map(table -> table.folder().source()).collect(toSet());
    Stream<Table> chains =
        list(base).tables().stream()
            .filter(
                table ->
                    own.contains(table.folder().source())
                        && IncrementalRun.baseOf(table.location()).equals(base)
                        && RunChains.runOf(table).isPresent());
    return new FolderTables(
        Stream.concat(Lists.without(found.tables(), inRun::contains).stream(), chains).toList(),
        found.leftovers());
  }

  private void keepParquet(FolderTables found, Predicate<Table> isKnown) {
    List<S3Uri> otherFormats = new ArrayList<>();
    List<Boolean> areNotParquet =
        context
            .executor()
            .map(
                found.tables(),
                table -> !isKnown.test(table) && context.areNotParquet(included(table).toList()));
    for (int n = 0; n < areNotParquet.size(); n++) {
      Table table = found.tables().get(n);
      if (areNotParquet.get(n)) {
        otherFormats.add(table.location());
      } else {
        tables.add(table);
      }
    }
    Map<Kind, List<Leftover>> leftovers =
        found.leftovers().stream().collect(groupingBy(Leftover::kind));
    List<Leftover> hidden = leftovers.getOrDefault(Kind.HIDDEN, List.of());
    Set<StoredObject> parquet =
        Set.copyOf(
            new ParquetProbe(context.storage(), context.executor())
                .mayBeParquet(hidden.stream().flatMap(each -> each.files().stream()).toList()));
    Set<Leftover> notParquet =
        Set.copyOf(
            context
                .executor()
                .filter(
                    leftovers.getOrDefault(Kind.UNCLEAR, List.of()),
                    each -> context.areNotParquet(urisOf(each.files()))));
    for (Leftover each : found.leftovers()) {
      if (each.kind() == Kind.UNCLEAR && notParquet.contains(each)) {
        otherFormats.add(each.uri());
      } else if (each.kind() == Kind.HIDDEN
          ? parquet.containsAll(each.files())
          : each.kind() != Kind.UNNAMED) {
        if (each.kind() == Kind.UNCLEAR) {
          unclear.add(each);
        }
        ignored.add(new IgnoredObject(each.uri(), each.reason()));
      }
    }
    // A folder above tables is a schema's or a run's, where exporters put their own files. It is
    // not reported.
    otherFormats.stream()
        .filter(
            other ->
                IncrementalRun.named(other.name())
                        .or(() -> IncrementalRun.named(other.parent().name()))
                        .isEmpty()
                    && tables.stream().map(Table::location).noneMatch(other::contains))
        .forEach(other -> ignored.add(new IgnoredObject(other, "its files are not Parquet")));
  }

  private Stream<S3Uri> included(Table table) {
    ExportTable bare = bareTable(table);
    return table.files().stream()
        .map(StoredObject::uri)
        .filter(file -> !context.settings().excludesFile(bare.folderOf(file).pathTo(file)));
  }

  private boolean isPlainlyEmpty() {
    return tables.isEmpty() && unclear.isEmpty();
  }

  private FolderDiscovery requireTable() {
    if (tables.isEmpty()) {
      throw ErrorCode.FILE_MISSING.reject(
          "%s contains no table: %s.%s",
          folder, whyEmpty(), unclear.isEmpty() ? " Check the URI." : "");
    }
    return this;
  }

  private String whyEmpty() {
    return ignored.isEmpty()
        ? "there is no data file in it"
        : SafeText.abbreviate(
            ignored.stream().map(entry -> entry.uri() + " (" + entry.reason() + ")").toList(), 3);
  }

  private Export export(S3Uri uri, Predicate<S3Uri> hasSay) {
    FolderManifests manifests =
        new FolderManifests(listing.keySet().stream().filter(hasSay).toList(), context);
    List<ExportTable> all =
        tables.stream()
            .map(
                table ->
                    tableOf(
                        table,
                        manifests
                            .refusalOf(
                                included(table)
                                    .filter(
                                        file ->
                                            !file.isNamedAsText()
                                                && !ManifestReaders.mayListFiles(file)))
                            .orElse(table.refusal())))
            .toList();
    Instant newest = StoredObject.newest(tables.stream().flatMap(table -> table.files().stream()));
    UUID id =
        Export.hash(
            all.stream()
                .map(table -> table.listingHash().orElseThrow().toString())
                .collect(joining()));
    return new Export(
        uri,
        id,
        new ExportOrder.ByHand(),
        newest,
        Export.Details.ofFolder(manifests.nativeManifests()),
        all,
        List.copyOf(ignored));
  }

  private ExportTable tableOf(Table table, @Nullable PublishException refusal) {
    ExportTable bare = bareTable(table);

    boolean sharesFolder = table.folder().sharesFolder();
    List<S3Uri> roots =
        table.files().stream().map(file -> bare.folderOf(file.uri())).distinct().toList();
    List<StoredObject> others = othersOf(roots, table.files(), sharesFolder);
    boolean isWhole =
        bare.series() == Series.RUNS
            ? roots.stream().anyMatch(root -> IncrementalRun.of(root).orElseThrow().isBaseline())
            : folder.contains(table.location());
    return bare.with(
        isWhole ? WriteMode.OVERWRITE : WriteMode.OVERWRITE_PARTITIONS,
        new TableContents.Found(
            table.files(), others, sharesFolder, refusal, table.laterRuns(), Set.of()));
  }

  private List<StoredObject> othersOf(
      List<S3Uri> roots, List<StoredObject> files, boolean sharesFolder) {
    Set<StoredObject> owned = Set.copyOf(files);
    return roots.stream()
        .flatMap(
            root ->
                listing.tailMap(root).values().stream()
                    .takeWhile(object -> root.contains(object.uri()))
                    .filter(
                        object -> !owned.contains(object) && matters(object, root, sharesFolder))
                    .limit(sharesFolder ? MAX_NEIGHBOURS : Long.MAX_VALUE))
        .toList();
  }

  private static ExportTable bareTable(Table table) {
    return new ExportTable(
            table.folder().source(),
            table.location(),
            WriteMode.OVERWRITE,
            new TableContents.WholeFolder(),
            table.folder().keys())
        .in(RunChains.runOf(table).isPresent() ? Series.RUNS : Series.NONE);
  }

  /** Markers and checksums do not, so that storing one again leaves the table unchanged. */
  private static boolean matters(StoredObject object, S3Uri root, boolean sharesFolder) {
    return object.isDataIn(root)
        || (!sharesFolder && FileRole.of(root, object) != FileRole.NO_DATA);
  }
}
