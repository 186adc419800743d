package io.gluepublisher.commit;

/** The table changed after it was read, so the plan has to be made again. */
public final class CommitConflictException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CommitConflictException() {
    super(null, null, false, false);
  }
}
