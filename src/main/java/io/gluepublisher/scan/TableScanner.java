package io.gluepublisher.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.s3.ObjectListing;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.scan.parquet.Footer;
import io.gluepublisher.scan.parquet.FooterParts;
import io.gluepublisher.scan.parquet.NotParquetException;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.DeclaredKey;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.source.export.MissingFileGrace;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.WriteMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists one table's folders and reads its files' footers. */
public final class TableScanner {

  private final Services aws;
  private final TableRequest request;
  private final ExportTable table;
  private final TableFormat format;
  private final @Nullable ExportVersion latest;
  private final Findings findings;
  private final FooterStore footers;
  private final Map<S3Uri, FooterParts> partsByFolder = new ConcurrentHashMap<>();
  private final StrayChecks strays;
  private final ScannedFiles found = new ScannedFiles();

  /** Prepares a scan for a table whose newest export is {@code latest}. */
  public TableScanner(
      Services aws,
      TableRequest request,
      TableFormat format,
      @Nullable ExportVersion latest,
      FooterStore footers,
      Findings findings) {
    this.aws = aws;
    this.request = request;
    this.table = request.table();
    this.format = format;
    this.latest = latest;
    this.findings = findings;
    this.footers = footers;
    this.strays = new StrayChecks(aws, request, footers.reader(), found);
  }

  public TableScan scan(TableListings listings) {
    FileLayout.requireReadable(table.location());
    FileLayout layout;
    if (table.contents() instanceof TableContents.Listed listed) {
      layout = scanListed(listed.files(), listings);
    } else if (table.contents() instanceof TableContents.NoFiles) {
      layout = scanListed(List.of(), listings);
    } else if (table.contents() instanceof TableContents.Found discovered) {
      layout = scanFolder(discovered.requireClear().candidates(), discovered.others());
    } else {
      layout = scanFolder(readWhileListing(listings.of(table.location())), List.of());
    }
    if (format.pointsAtFolders() && table.mode().replaces()) {
      strays.dropThoseWithNoRows(layout);
    }
    TableScan scan = found.summarize(layout, request.keepsFolders(), grace());
    UnrelatedFiles.check(table, scan, findings);
    return scan;
  }

  /**
   * A listing's pages come one after another, so footers are read while the next are fetched. The
   * part that an earlier run has read is listed in parallel, or each retry would reach the rest
   * later than the last.
   */
  private List<StoredObject> readWhileListing(ObjectListing listing) {
    List<StoredObject> listed = listing.next(1);
    List<StoredObject> all = new ArrayList<>(listed);
    if (listing.hasMore()) {
      listing.fetchRanges(footers.storedFiles(), aws.executor());
    }
    while (listing.hasMore()) {
      List<StoredObject> ready = listed.stream().filter(this::isLikelyData).toList();
      AtomicBoolean isReading = new AtomicBoolean(true);
      Supplier<List<StoredObject>> read =
          () -> {
            try {
              return readEarlierThanManifest(ready);
            } finally {
              isReading.set(false);
            }
          };
      Supplier<List<StoredObject>> listMeanwhile =
          () -> {
            List<StoredObject> pages = new ArrayList<>(listing.next(1));
            while (isReading.get() && listing.hasMore()) {
              pages.addAll(listing.next(1));
            }
            return pages;
          };
      listed = aws.executor().map(List.of(read, listMeanwhile), Supplier::get).get(1);
      all.addAll(listed);
    }
    return all;
  }

  private boolean isLikelyData(StoredObject object) {
    return FileRole.of(table.location(), object).isCandidate() && !isExcluded(object.uri());
  }

  /** Reads those of the files that were stored before the manifest, and gives them. */
  private List<StoredObject> readEarlierThanManifest(List<StoredObject> files) {
    List<StoredObject> earlier = files.stream().filter(object -> !isLater(object)).toList();
    readAll(
        earlier.stream()
            .filter(file -> !found.isData(file.uri()) && !found.isStray(file.uri()))
            .toList(),
        false);
    return earlier;
  }

  /** The layout of a table whose manifest lists no files. */
  private FileLayout scanFolder(List<StoredObject> objects, List<StoredObject> others) {
    FileSelection selection = FileSelection.of(logs(), objects, others);
    selection.leftOut().forEach(this::leaveOut);
    List<S3Uri> own = new ArrayList<>(readParquetAmong(selection.data()));
    Set<S3Uri> outside = FileLayout.outsideKeys(table, own, found::hasNoRows);
    own.removeIf(outside::contains);
    // A stream's files add up, whatever their names.
    if (table.mode().replaces() && !request.settings().streams()) {
      new SeveralRuns(aws.storage(), findings)
          .check(
              selection.data().stream()
                  .filter(file -> found.isData(file.uri()) && !found.hasNoRows(file.uri()))
                  .toList());
    }
    outside.stream()
        .filter(uri -> !found.hasNoRows(uri))
        .forEach(uri -> findings.add(Rule.OUTSIDE_KEYS, uri));
    if (own.isEmpty() && !outside.isEmpty()) {
      // This names the file whose key is unknown.
      return FileLayout.of(table, List.copyOf(new TreeSet<>(outside)));
    }
    if (own.isEmpty() && !request.isStreamed()) {
      throw grace()
          .missing(
              "the folder "
                  + table.location()
                  + " has no data file."
                  + selection.describeLeftOut()
                  + " Check the table's location, or say \"files\": [] if the table is empty.");
    }
    return FileLayout.of(table, own);
  }

  private void leaveOut(FileSelection.LeftOut file) {
    StoredObject object = file.object();
    if (file.warning() != null) {
      findings.add(file.warning(), object.uri(), file.why());
    }
    if (object.size() > 0 && FileRole.of(table.location(), object) != FileRole.COMMIT_LOG) {
      addStray(object, file.strayReason(), file.why());
    }
  }

  /** Gives the files that are Parquet and this export's, and names each of the others. */
  private List<S3Uri> readParquetAmong(List<StoredObject> data) {
    List<S3Uri> earlier = readEarlierThanManifest(data).stream().map(StoredObject::uri).toList();
    List<StoredObject> later = data.stream().filter(this::isLater).toList();
    // With nothing else there, the manifest was uploaded before its own files. An append takes the
    // next one's files early, and the next one adds them no second time.
    if (earlier.stream().noneMatch(found::isData) || table.mode() == WriteMode.APPEND) {
      readAll(later, false);
    } else {
      for (StoredObject object : later) {
        addStray(object, StrayFile.Reason.STORED_LATER);
        // A newer export that is published accounts for the files from before its manifest.
        if (!request.export().order().isOlderThan(latest)
            || requireNonNull(latest).isStoredBefore(object)) {
          findings.add(Rule.LATER_FILE, object.uri());
        }
      }
    }
    List<S3Uri> own =
        data.stream().map(StoredObject::uri).filter(uri -> !found.isStray(uri)).toList();
    List<S3Uri> notParquet =
        earlier.stream()
            .filter(uri -> found.isStray(uri) && !uri.equals(request.export().uri()))
            .toList();
    // A stream sees only some of the table's folders.
    if (own.isEmpty() && !notParquet.isEmpty() && !request.isStreamed()) {
      throw ErrorCode.STRAY_FILES.reject(
          "%s contains only files that are not Parquet: %s. Export as Parquet.",
          table.location(), SafeText.abbreviate(notParquet, 3));
    }
    notParquet.forEach(uri -> findings.add(Rule.NOT_PARQUET, uri));
    return own;
  }

  private boolean isExcluded(S3Uri file) {
    return request.settings().excludesFile(PartitionPath.rootOf(file, table).pathTo(file));
  }

  private FileLayout scanListed(List<S3Uri> named, TableListings listings) {
    if (!named.isEmpty() && named.stream().allMatch(this::isExcluded)) {
      throw ErrorCode.FILE_MISSING.reject(
          "exclude_files leaves none of the listed files: %s. Correct it, or exclude the table.",
          SafeText.abbreviate(named, 3));
    }
    List<S3Uri> wanted =
        named.stream()
            .filter(uri -> !isExcluded(uri) && isVisible(uri))
            .distinct()
            .sorted()
            .toList();
    FileLayout layout = FileLayout.of(table, wanted);
    Map<S3Uri, StoredObject> stored = new HashMap<>();
    ListedFileLookup lookup =
        new ListedFileLookup(aws, listings, request, format.pointsAtFolders());
    lookup
        .listingsOf(wanted, layout)
        .forEach(objects -> objects.forEach(object -> stored.put(object.uri(), object)));
    // An exporter that lists its own files has written no other table format.
    if (!wanted.isEmpty() && !request.export().claims(Export.Claim.ROW_COUNT)) {
      logs().requireWholeFiles(wanted, stored.values(), lookup.coverage(wanted, layout));
    }
    List<S3Uri> own = new ArrayList<>();
    List<StoredObject> nonEmpty = new ArrayList<>();
    // Only a folder's first fault is ever shown, and a manifest can list a million files.
    Map<S3Uri, PublishException> firstMissing = new HashMap<>();
    for (S3Uri uri : wanted) {
      StoredObject object = stored.remove(uri);
      if (object == null) {
        String problem =
            " is listed in the manifest, but is not in S3. Upload it and store the manifest anew, or correct it.";
        found.addFault(
            uri,
            firstMissing.computeIfAbsent(uri.parent(), folder -> grace().missing(uri + problem)));
        own.add(uri);
      } else if (object.size() == 0) {
        findings.add(Rule.EMPTY_FILE, uri);
      } else {
        nonEmpty.add(object);
        own.add(uri);
      }
    }
    if (own.isEmpty() && !named.isEmpty()) {
      String problem = "none of the listed files has data: " + SafeText.abbreviate(named, 3);
      throw grace().missing(problem + ". Say \"files\": [] if the table is empty.");
    }
    readAll(nonEmpty, true);
    for (StoredObject object : stored.values()) {
      if (isExcluded(object.uri())) {
        addStray(object, StrayFile.Reason.RULED_OUT, FileSelection.EXCLUDED);
      } else {
        boolean isHidden = !object.isDataIn(object.uri().parent());
        addStray(object, isHidden ? StrayFile.Reason.RULED_OUT : StrayFile.Reason.UNLISTED);
      }
    }

    if (format.pointsAtFolders() && table.mode() == WriteMode.APPEND) {
      strays.findNotParquet(
          stored.values().stream()
              .filter(other -> !isLater(other) && !isExcluded(other.uri()))
              .toList(),
          latest);
    }
    return own.size() == wanted.size() ? layout : FileLayout.of(table, own);
  }

  private boolean isVisible(S3Uri uri) {
    S3Uri root = PartitionPath.rootOf(uri, table);
    FileRole role = FileRole.ofPath(root, uri);
    if (!root.isHiddenChild(uri) || role.isCandidate()) {
      return true;
    }
    if (role == FileRole.HIDDEN
        || NotParquetException.isNamedParquet(uri)
        || FileRole.isStaged(uri)) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "%s is listed, but engines skip files and folders whose names start with _ or a dot."
              + " Rename it, or take it out of \"files\".",
          uri);
    }

    return false;
  }

  private void readAll(List<StoredObject> objects, boolean areListed) {
    footers.expect(objects.size());

    aws.executor().forEach(objects, object -> read(object, areListed));
  }

  private FooterParts partsOf(S3Uri folder) {
    List<String> path = folder.top().foldersTo(folder);
    Set<String> keys =
        Stream.concat(
                path.stream().flatMap(name -> PartitionValues.keyOf(name).stream()),
                table.keys().stream().map(DeclaredKey::name))
            .collect(toSet());
    return new FooterParts(
        true,
        format == TableFormat.ICEBERG,
        keys,
        path.stream().anyMatch(name -> name.endsWith("NULL")));
  }

  private void read(StoredObject object, boolean isListed) {
    try {
      aws.deadline().check();
      Footer footer =
          footers.read(object, partsByFolder.computeIfAbsent(object.uri().parent(), this::partsOf));
      found.add(object, footer);
      footer
          .traits()
          .file()
          .forEach((rule, column) -> findings.add(rule, object.uri(), "column " + column));
      if (object.isArchived()) {
        findings.add(Rule.ARCHIVED_FILE, object.uri());
      }
      if (isLater(object) && (isListed || table.mode().replaces())) {
        boolean isLateUpload =
            MissingFileGrace.of(request.export().order(), object.storedAt()).isActive();
        findings.add(
            isLateUpload ? Rule.LISTED_FILE_STORED_LATER : Rule.FILE_STORED_AGAIN, object.uri());
      }
    } catch (NotParquetException e) {
      if (isListed || e.isMeantAsParquet() || NotParquetException.isNamedParquet(object.uri())) {
        found.addFault(object.uri(), e.at(object.uri()));
      } else {
        addStray(object, StrayFile.Reason.NOT_PARQUET);
      }
    }
  }

  private void addStray(StoredObject object, StrayFile.Reason kind) {
    addStray(object, kind, "");
  }

  private void addStray(StoredObject object, StrayFile.Reason kind, String note) {
    found.addStray(
        new StrayFile(object, isLater(object) ? StrayFile.Reason.STORED_LATER : kind, note));
  }

  private boolean isLater(StoredObject object) {
    return request.export().order().isStoredBefore(object);
  }

  private CommitLogs logs() {
    return new CommitLogs(
        aws,
        request.settings(),
        table,
        table.scopeIn(request.export().uri()),
        request.allowed(),
        grace());
  }

  private MissingFileGrace grace() {
    return MissingFileGrace.of(request.export().order(), aws.clock().now());
  }
}
