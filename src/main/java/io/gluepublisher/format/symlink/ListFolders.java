package io.gluepublisher.format.symlink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.export.Export;
import io.gluepublisher.format.PartitionLocation;
import io.gluepublisher.state.FileLedger;
import io.gluepublisher.state.PartitionWatermarks;
import io.gluepublisher.state.StateCodec;
import io.gluepublisher.storage.S3Uri;
import io.gluepublisher.storage.Upload;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Reads and makes the folders that a symlink table points at: a list of files, and its ledger. A
 * list is never changed. A new one gets a new folder, so the write to Glue is the moment of change.
 */
final class ListFolders {
  private static final String LIST = "symlink.txt";

  /** Engines skip a name that starts with an underscore. */
  private static final String LEDGER = "_files.json";

  /** The stored ledger of one list. */
  record StoredLedger(
      int epoch,
      @JsonInclude(JsonInclude.Include.ALWAYS) @JsonSetter(nulls = Nulls.FAIL)
          FileLedger exports) {}

  private final S3Storage storage;
  private final S3Uri root;
  private final int epoch;

  /** Part of each new folder's name, so that a list never reuses a folder that is being deleted. */
  private final String attempt = UUID.randomUUID().toString().substring(0, 8);

  ListFolders(S3Storage storage, S3Uri root, int epoch) {
    this.storage = storage;
    this.root = root;
    this.epoch = epoch;
  }

  /** A new folder for these files. */
  PartitionLocation create(FileLedger ledger, PartitionWatermarks watermarks) {
    String stored = stored(ledger);
    S3Uri folder = root.child(digestOf(stored) + "-" + attempt + "/");
    return new PartitionLocation(
        folder.toString(),
        Optional.of(ledger.statistics()),
        watermarks.withPreviousList(null),
        null,
        null,
        List.of(
            new Upload(folder.child(LEDGER), stored.getBytes(UTF_8)),
            new Upload(folder.child(LIST), textOf(ledger))));
  }

  /** Whether a folder was made for these files, by this release or an earlier one. */
  boolean isFor(FileLedger ledger, PartitionLocation location) {
    String name = folderOf(location.location()).name();
    return location.statistics().filter(exact -> !exact.equals(ledger.statistics())).isEmpty()
        && (name.startsWith(digestOf(stored(ledger)))
            || name.startsWith(digestOf(stored(ledger.withoutChecksums()))));
  }

  boolean isIntact(FileLedger ledger, PartitionLocation location) {
    S3Uri folder = folderOf(location.location());
    return storage.list(folder).size() == 2
        && Arrays.equals(textOf(ledger), storage.readMetadata(folder.child(LIST)).orElse(null));
  }

  private String stored(FileLedger ledger) {
    return StateCodec.write(new StoredLedger(epoch, ledger));
  }

  private static String digestOf(String stored) {
    return Export.hash(stored).toString().replace("-", "");
  }

  /** A blank line fails every query, so an empty list has no line at all. */
  static byte[] textOf(FileLedger ledger) {
    return ledger.files().keySet().stream()
        .map(uri -> uri + "\n")
        .collect(joining())
        .getBytes(UTF_8);
  }

  S3Uri listOf(PartitionLocation location) {
    return folderOf(location.location()).child(LIST);
  }

  Optional<FileLedger> read(PartitionLocation location) {
    S3Uri uri = folderOf(location.location()).child(LEDGER);
    return storage
        .readMetadata(uri)
        .map(bytes -> StateCodec.read(new String(bytes, UTF_8), uri, StoredLedger.class))
        .map(stored -> stored.epoch == epoch ? stored.exports : stored.exports.withoutVersions());
  }

  FileLedger require(PartitionLocation location) {
    return read(location)
        .orElseThrow(
            () ->
                ErrorCode.FILE_MISSING.reject(
                    "%s, the table's record of its files, is gone. Restore it, or publish an overwrite with reset.",
                    folderOf(location.location()).child(LEDGER)));
  }

  /** The list and the ledger, if the folder is under the table's own. */
  List<S3Uri> objectsOf(String location) {
    S3Uri folder = folderOf(location);
    return root.contains(folder) && !root.equals(folder)
        ? List.of(folder.child(LIST), folder.child(LEDGER))
        : List.of();
  }

  private S3Uri folderOf(String location) {
    return S3Uri.parse(location).orElse(root).asFolder();
  }
}
