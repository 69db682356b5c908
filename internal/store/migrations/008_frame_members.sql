-- A frame's members, in parts, so that no large value is ever held twice. The
-- part is the offset of its first byte.
CREATE TABLE frame_members (
    frame   {blob} NOT NULL,
    part    BIGINT NOT NULL,
    members {blob} NOT NULL,
    PRIMARY KEY (frame, part)
);
