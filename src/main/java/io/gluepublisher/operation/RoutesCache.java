package io.gluepublisher.operation;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.config.Routes;
import io.gluepublisher.config.RoutesParser;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the routes file, and keeps it across invocations until it is five minutes old. */
public final class RoutesCache {
  private static final Duration MAX_AGE = Duration.ofMinutes(5);

  private record Entry(Routes routes, Instant readAt) {}

  private @Nullable Entry entry;

  /** A file that cannot be read is not kept, so its correction takes effect at once. */
  synchronized Routes get(
      String source, Settings settings, TimeSource clock, Supplier<S3Storage> storage) {
    Instant now = clock.now();
    if (entry == null
        || !entry.routes.source().equals(source)
        || !entry.readAt.plus(MAX_AGE).isAfter(now)) {
      byte[] bytes =
          S3Uri.parse(source)
              .map(uri -> fromS3(uri, storage.get()))
              .orElseGet(() -> fromDisk(source));
      entry = new Entry(new RoutesParser(source, settings.formats()).parse(bytes), now);
    }
    return entry.routes;
  }

  private static byte[] fromS3(S3Uri uri, S3Storage storage) {
    try {
      return Optional.of(uri)
          .filter(file -> !file.isFolder())
          .flatMap(file -> storage.read(file, null, RoutesParser.MAX_MIB))
          .orElseThrow(() -> missing(uri, "does not exist"))
          .bytes();
    } catch (ExportRejectedException e) {
      throw e.code() == ErrorCode.LIMIT_EXCEEDED ? tooLarge(uri) : e;
    }
  }

  private static byte[] fromDisk(String path) {
    try (InputStream in = Files.newInputStream(Path.of(path))) {
      byte[] bytes = in.readNBytes((RoutesParser.MAX_MIB << 20) + 1);
      if (bytes.length > RoutesParser.MAX_MIB << 20) {
        throw tooLarge(path);
      }
      return bytes;
    } catch (IOException | InvalidPathException e) {
      throw missing(path, e instanceof NoSuchFileException ? "does not exist" : "cannot be read");
    }
  }

  private static PublishException missing(Object source, String problem) {
    return ErrorCode.SETTING_INVALID.reject(
        "config names the routes file %s, which %s. Check its path.", source, problem);
  }

  private static PublishException tooLarge(Object source) {
    return ErrorCode.LIMIT_EXCEEDED.reject(
        "config %s is larger than %d MiB. Check that it is the routes file.",
        source, RoutesParser.MAX_MIB);
  }
}
