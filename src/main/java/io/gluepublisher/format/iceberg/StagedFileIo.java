package io.gluepublisher.format.iceberg;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.Heap;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.Upload;
import io.gluepublisher.error.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** A FileIO for planning a commit: it reads from S3, and keeps what it writes in memory. */
@SuppressWarnings("serial") // FileIO is Serializable, but this one is never serialized.
final class StagedFileIo implements FileIO {
  /** A table with less metadata is not what fills the heap, and is not refused for another's. */
  private static final long SMALL_BYTES = 1 << 20;

  private final AtomicLong heldBytes = new AtomicLong();
  private final S3Storage storage;
  private final Map<String, byte[]> fetched = new ConcurrentHashMap<>();
  private final Map<String, byte[]> staged = new ConcurrentHashMap<>();

  StagedFileIo(S3Storage storage) {
    this.storage = storage;
  }

  byte[] read(String location) {
    byte[] bytes = staged.getOrDefault(location, fetched.get(location));
    if (bytes == null) {
      requireRoom();
      bytes =
          S3Uri.parse(location)
              .flatMap(storage::readMetadata)
              .orElseThrow(
                  () ->
                      ErrorCode.FILE_MISSING.reject(
                          "%s, a part of the Iceberg table's metadata, is gone. Restore it, or"
                              + " publish an overwrite with reset.",
                          location));
      fetched.put(location, bytes);
      heldBytes.addAndGet(bytes.length);
    }
    return bytes;
  }

  private void requireRoom() {
    if (heldBytes.get() > SMALL_BYTES) {
      Heap.requireRoom();
    }
  }

  void write(String location, byte[] bytes) {
    staged.put(location, bytes);
  }

  /** A FileIO for reading one file, which is not kept unless it has been read already. */
  StagedFileIo withoutCache(String location) {
    return fetched.containsKey(location) ? this : new StagedFileIo(storage);
  }

  List<Upload> uploads() {
    List<Upload> uploads = new ArrayList<>();
    new TreeMap<>(staged)
        .forEach((uri, bytes) -> uploads.add(new Upload(S3Uri.parse(uri).orElseThrow(), bytes)));
    return uploads;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new InMemoryInputFile(location, read(location));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    requireRoom();
    return new StagedOutputFile(location);
  }

  /** Keeps exactly its bytes once it is closed, and no buffer. */
  private final class StagedOutputFile implements OutputFile {
    private final String location;

    StagedOutputFile(String location) {
      this.location = location;
    }

    @Override
    public PositionOutputStream create() {
      return createOrOverwrite();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      ByteArrayOutputStream buffer = new ByteArrayOutputStream();
      return new PositionOutputStream() {
        @Override
        public long getPos() {
          return buffer.size();
        }

        @Override
        public void write(int value) {
          buffer.write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
          buffer.write(bytes, offset, length);
        }

        @Override
        public void close() {
          staged.put(location, buffer.toByteArray());
          heldBytes.addAndGet(buffer.size());
        }
      };
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public InputFile toInputFile() {
      return newInputFile(location);
    }
  }

  /** Only what was staged can be deleted, so the library can never touch an exporter's file. */
  @Override
  public void deleteFile(String location) {
    staged.remove(location);
  }
}
