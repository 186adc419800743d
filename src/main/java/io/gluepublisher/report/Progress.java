package io.gluepublisher.report;

/** A listener for the progress of a publish. It is called from any thread. */
public interface Progress {

  /** An export's tables are about to be published. */
  default void started(int tables) {}

  /** One table has ended, or an export has been ignored or has failed as a whole. */
  void ended(Report part);

  /** The same, and gives the part. */
  default Report reported(Report part) {
    ended(part);
    return part;
  }
}
