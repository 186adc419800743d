package io.gluepublisher.scan;

import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.Heap;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.common.Upload;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.scan.parquet.FileSchemas;
import io.gluepublisher.scan.parquet.Footer;
import io.gluepublisher.scan.parquet.FooterCodec;
import io.gluepublisher.scan.parquet.FooterParts;
import io.gluepublisher.scan.parquet.FooterReader;
import io.gluepublisher.scan.parquet.NotParquetException;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.table.MetadataFolders;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table's footers, and keeps them under {@code metadata_location} where that saves
 * reading them again: for the retry of a run that is out of time, and for a folder's next publish.
 * A footer is used again only for a file with the same ETag, so stored ones are never wrong, and
 * losing them costs only time.
 */
public final class FooterStore {
  /** A smaller folder is read in one round trip anyway. */
  private static final int MIN_FILES_KEPT = 16;

  /** A stream's batch must be quick, and saving footers takes longer than reading this many. */
  private static final int MIN_FILES_STREAMED = 400;

  /**
   * After so many reads, an earlier run's footers are looked for. A smaller table never looks, and
   * saves none for a retry.
   */
  private static final int READS_BEFORE_LOADING = 100;

  private static final int MAX_SEGMENT = 10_000;
  private static final int SPARE_SEGMENTS = 12;

  /** Ends the name of a forced run's progress: all that {@code force} takes from the store. */
  private static final String FORCED = "-forced.gz";

  private final Services aws;
  private final TableRequest request;
  private final FileSchemas schemas;
  private final FooterReader reader;
  private final FooterCodec codec;

  /** Null if nothing is stored. */
  private final @Nullable S3Uri folder;

  /**
   * Starts the names of this folder's segments, which sets them apart from a partition's or an
   * older export's.
   */
  private final String scope;

  private final boolean keepsAfterCommit;

  /** From then on, what is read is saved as the scan goes, since the time may not be enough. */
  private final Instant halfTime;

  private final AtomicInteger reads = new AtomicInteger();
  private final Map<S3Uri, FooterCodec.Entry> stored = new ConcurrentHashMap<>();
  private final Map<S3Uri, FooterCodec.Entry> current = new ConcurrentHashMap<>();
  private final BlockingQueue<FooterCodec.Entry> unsaved = new LinkedBlockingQueue<>();
  private final Set<S3Uri> segments = ConcurrentHashMap.newKeySet();
  private final AtomicInteger storedEntries = new AtomicInteger();
  private volatile boolean isLoaded;
  private boolean isCommitted;

  /**
   * A segment is damaged, or was read under other settings and may have an excluded column's
   * bounds.
   */
  private boolean hasUnusable;

  /** {@code isRepublished}: the table's last export had the same manifest, so the next may too. */
  public FooterStore(Services aws, TableRequest request, boolean isRepublished) {
    this.aws = aws;
    this.request = request;
    this.schemas = new FileSchemas(request.exclusions()::excludes);
    this.reader = new FooterReader(aws.storage(), schemas);
    UUID remembered = Export.hash(request.exclusions().onlyRemembered().toString());
    this.codec = new FooterCodec(schemas, request.settingsDigest() + " " + remembered);
    this.folder = request.metadataFolders().map(MetadataFolders::footersFolder).orElse(null);
    S3Uri source = request.isOverwrite() ? request.table().location() : request.export().uri();
    this.scope =
        Export.hash((request.isStreamed() ? "stream " : "") + source).toString().substring(24);
    this.keepsAfterCommit =
        request.table().contents() instanceof TableContents.Found found
            ? found.candidates().size()
                >= (request.isStreamed() ? MIN_FILES_STREAMED : MIN_FILES_KEPT)
            : isRepublished;
    Instant now = aws.clock().now();
    this.halfTime = now.plus(Duration.between(now, aws.deadline().stop()).dividedBy(2));
  }

  /** For the footers that are not the export's. */
  FooterReader reader() {
    return reader;
  }

  /** Announces some reads. Loading is quicker now than when every thread waits for it. */
  void expect(int files) {
    if (files >= (keepsAfterCommit ? MIN_FILES_KEPT : 10 * READS_BEFORE_LOADING)) {
      load();
    }
  }

  /** The files whose footers an earlier run stored, and this one has not yet asked for. */
  Collection<S3Uri> storedFiles() {
    load();
    return stored.keySet();
  }

  Footer read(StoredObject file, FooterParts parts) throws NotParquetException {
    int count = reads.incrementAndGet();
    // One read looks for segments. The others wait only once it has found some.
    if ((count == READS_BEFORE_LOADING + 1 && !request.isStreamed()) || !segments.isEmpty()) {
      load();
    }
    if (count % 256 == 0) {
      Heap.requireRoom();
    }
    // A folder that is followed is planned several times, to find a bad file.
    if (folder == null && !request.settings().followsFolder()) {
      return reader.read(file, parts);
    }
    FooterCodec.Entry earlier = current.getOrDefault(file.uri(), stored.get(file.uri()));
    // An archived file's footer is read, as that is how an unreadable file is found.
    Optional<Footer> known =
        earlier != null
                && earlier.etag().equals(file.etag())
                && earlier.size() == file.size()
                && !file.isArchived()
            ? schemas.narrow(earlier.footer(), parts)
            : Optional.empty();
    Footer footer = known.isPresent() ? known.get() : reader.read(file, parts);
    FooterCodec.Entry entry =
        new FooterCodec.Entry(
            file.uri(),
            file.etag(),
            file.size(),
            earlier != null && known.isPresent() ? earlier.footer() : footer);
    current.put(file.uri(), entry);
    stored.remove(file.uri());
    if (known.isEmpty()) {
      unsaved.add(entry);
      if (unsaved.size() >= MAX_SEGMENT && aws.clock().now().isAfter(halfTime)) {
        saveSegment(aws.storage());
      }
    }
    return footer;
  }

  private void load() {
    if (!isLoaded && folder != null) {
      loadOnce(folder);
    }
  }

  private synchronized void loadOnce(S3Uri from) {
    if (isLoaded) {
      return;
    }
    try {
      // An overwrite's commit removes every other folder's segments too.
      aws.storage()
          .list(request.isOverwrite() ? from : from.child(scope))
          .forEach(object -> segments.add(object.uri()));
      // A segment's name has its time, and the later footer of a file is the one to keep.
      for (List<FooterCodec.Entry> entries :
          aws.executor()
              .map(segments.stream().filter(this::isWanted).sorted().toList(), this::readSegment)) {
        hasUnusable |= entries.isEmpty();
        storedEntries.addAndGet(entries.size());
        entries.forEach(entry -> stored.put(entry.uri(), entry));
      }
    } catch (ExportRejectedException e) {
      // A Hive table needs no right to metadata_location.
    }
    isLoaded = true;
  }

  private List<FooterCodec.Entry> readSegment(S3Uri segment) {
    try (Heap.Reservation unused = Heap.reserve(Heap.IN_FLIGHT_BYTES / 16)) {
      Heap.requireRoom();
      return aws.storage()
          .readMetadata(segment)
          .map(bytes -> codec.decode(bytes, segment))
          .orElse(List.of());
    }
  }

  private boolean isWanted(S3Uri segment) {
    return isOwn(segment) && (!request.settings().force() || isForced(segment));
  }

  private static boolean isForced(S3Uri segment) {
    return segment.name().endsWith(FORCED);
  }

  private boolean isOwn(S3Uri segment) {
    return segment.name().startsWith(scope);
  }

  /**
   * Saves what has been read, for another run to go on from. It may use the time after the
   * deadline.
   */
  public void saveProgress() {
    if (isLoaded && !isCommitted) {
      saveAll(aws.storage().withDeadline(aws.deadline().forLeaseRelease()));
    }
  }

  /** Removes the progress or, for a folder that may be published again, brings it up to date. */
  public void afterCommit() {
    isCommitted = true;
    if (!isLoaded || request.settings().dryRun()) {
      return;
    }
    boolean isMostlyOutdated = storedEntries.get() + unsaved.size() > 2 * current.size();
    boolean rewrites =
        keepsAfterCommit
            && (isMostlyOutdated
                || hasUnusable
                || request.settings().force()
                || segments.stream().anyMatch(FooterStore::isForced)
                || segments.size() > SPARE_SEGMENTS + current.size() / MAX_SEGMENT);
    List<S3Uri> obsolete =
        segments.stream()
            .filter(segment -> rewrites || !keepsAfterCommit || !isOwn(segment))
            .toList();
    if (rewrites) {
      unsaved.clear();
      unsaved.addAll(current.values());
    }
    if (keepsAfterCommit) {
      saveAll(aws.storage());
    }
    try {
      aws.storage().delete(obsolete);
    } catch (PublishException e) {
      // The next commit removes them.
    }
  }

  private void saveAll(S3Storage storage) {
    int count = (unsaved.size() + MAX_SEGMENT - 1) / MAX_SEGMENT;
    aws.executor().map(Collections.nCopies(count, storage), 4, this::saveSegment);
  }

  private boolean saveSegment(S3Storage storage) {
    List<FooterCodec.Entry> entries = new ArrayList<>();
    if (folder == null
        || request.settings().dryRun()
        || unsaved.drainTo(entries, MAX_SEGMENT) == 0) {
      return false;
    }
    String unique =
        aws.clock().now().toEpochMilli() + "-" + UUID.randomUUID().toString().substring(0, 8);
    boolean isForced = request.settings().force() && !isCommitted;
    S3Uri segment = folder.child(scope + "-" + unique + (isForced ? FORCED : ".gz"));
    try {
      storage.write(new Upload(segment, codec.encode(entries)));
      storedEntries.addAndGet(entries.size());
      return segments.add(segment);
    } catch (PublishException e) {
      // These footers are read again.
      return false;
    }
  }
}
