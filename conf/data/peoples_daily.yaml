# People's Daily word/tag text, with vn for a nominalised verb: a file, or a folder of them.
name: peoples_daily
root: ???
encoding: utf-8
