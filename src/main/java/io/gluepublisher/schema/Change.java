package io.gluepublisher.schema;

/** One change that a publish makes to a table, such as "added column total double". */
public record Change(Kind kind, String subject) {
  /** What happens to the subject. */
  public enum Kind {
    ADDED("added"),
    REMOVED("removed"),
    WIDENED("widened"),
    REORDERED("reordered"),
    /** A column of nulls gets its real type. */
    TYPED("changed"),
    /** An incompatible change of a column's type, the partition keys or the table format. */
    REPLACED("changed"),
    TAKEN_OVER("took"),
    ROLLED_BACK("rolled back");

    private final String verb;

    Kind(String verb) {
      this.verb = verb;
    }

    public boolean isAdditive() {
      return this != REMOVED && this != REPLACED;
    }
  }

  public String text() {
    return kind.verb + " " + subject;
  }

  public static Change of(String subject, Object before, Object after) {
    return new Change(Kind.REPLACED, subject + " from " + before + " to " + after);
  }
}
