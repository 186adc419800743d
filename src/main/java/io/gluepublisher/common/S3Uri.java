package io.gluepublisher.common;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An object or, if the key is empty or ends in a slash, a folder. Keys are literal, never
 * URL-encoded.
 */
public record S3Uri(String bucket, String key) implements Comparable<S3Uri> {
  private static final Pattern FORM = Pattern.compile("(?is)s3[an]?://([a-z0-9._-]+)(?:/(.*))?");

  private static final Pattern TEXT =
      Pattern.compile(
          "(?is).*\\.(json|jsonl|csv|tsv|txt|md|log|xml|ya?ml|html|sql|checksum)(\\.(gz|zst|bz2|zip))?");

  public static Optional<S3Uri> parse(String text) {
    Matcher match = FORM.matcher(text);
    return match.matches()
        ? Optional.of(new S3Uri(match.group(1), requireNonNullElse(match.group(2), "")))
        : Optional.empty();
  }

  public static String trimSlashes(String path) {
    return path.replaceAll("^/+|(?<!/)/++$", "");
  }

  /** Resolves a relative path against this folder. Empty if ".." leaves the bucket. */
  public Optional<S3Uri> resolve(String path) {
    // Engines normalize "." and ".." before they read, so checks must see the normalized key.
    Deque<String> kept = new ArrayDeque<>();
    for (String segment : (key + path).split("/", -1)) {
      if (segment.equals("..")) {
        if (kept.pollLast() == null) {
          return Optional.empty();
        }
      } else if (!segment.equals(".")) {
        kept.addLast(segment);
      }
    }
    return Optional.of(new S3Uri(bucket, String.join("/", kept)));
  }

  public S3Uri child(String path) {
    return new S3Uri(bucket, key + path);
  }

  public boolean isFolder() {
    return key.isEmpty() || key.endsWith("/");
  }

  public S3Uri asFolder() {
    return isFolder() ? this : child("/");
  }

  /** The folder that contains this object or folder. The bucket is its own parent. */
  public S3Uri parent() {
    return new S3Uri(bucket, key.substring(0, key.lastIndexOf('/', key.length() - 2) + 1));
  }

  /** The bucket, as a folder. */
  public S3Uri top() {
    return new S3Uri(bucket, "");
  }

  /** The path from this folder to an object below it. */
  public String pathTo(S3Uri object) {
    return object.key.substring(key.length());
  }

  public boolean isNamedAsText() {
    return TEXT.matcher(key).matches();
  }

  /** The last segment, or at the top the bucket's name. */
  public String name() {
    return key.isEmpty()
        ? bucket
        : key.substring(parent().key.length(), key.length() - (isFolder() ? 1 : 0));
  }

  /** Whether this folder is, or contains, the other. */
  public boolean contains(S3Uri other) {
    return bucket.equals(other.bucket) && other.key.startsWith(key);
  }

  /** The names of the folders between this one and an object below it. */
  public List<String> foldersTo(S3Uri object) {
    List<String> segments = List.of(object.key.substring(key.length()).split("/", -1));
    return segments.subList(0, segments.size() - 1);
  }

  /** Whether Hive's hidden-file rule (a name starts with _ or .) skips an object in this folder. */
  public boolean isHiddenChild(S3Uri object) {
    int from = key.length();
    return object.key.startsWith("_", from)
        || object.key.startsWith(".", from)
        || object.key.indexOf("/_", from) >= 0
        || object.key.indexOf("/.", from) >= 0;
  }

  /** Those of the folders that no other contains, in order. */
  public static List<S3Uri> outermost(Collection<S3Uri> folders) {
    List<S3Uri> outermost = new ArrayList<>();
    for (S3Uri folder : new TreeSet<>(folders)) {
      if (outermost.isEmpty() || !outermost.get(outermost.size() - 1).contains(folder)) {
        outermost.add(folder);
      }
    }
    return outermost;
  }

  /** The deepest folder that contains them all. Empty if they are in several buckets. */
  public static Optional<S3Uri> commonFolder(Collection<S3Uri> all) {
    S3Uri first = all.iterator().next();
    S3Uri common = first.isFolder() ? first : first.parent();
    for (S3Uri uri : all) {
      if (!uri.bucket.equals(common.bucket)) {
        return Optional.empty();
      }
      while (!common.contains(uri)) {
        common = common.parent();
      }
    }
    return Optional.of(common);
  }

  @Override
  public int compareTo(S3Uri other) {
    int byBucket = bucket.compareTo(other.bucket);
    return byBucket != 0 ? byBucket : key.compareTo(other.key);
  }

  @Override
  public String toString() {
    return "s3://" + bucket + "/" + key;
  }

  /** The nearest first, up to the bucket. */
  public Stream<S3Uri> foldersAbove() {
    return Stream.iterate(this, each -> !each.key.isEmpty(), S3Uri::parent).map(S3Uri::parent);
  }
}
