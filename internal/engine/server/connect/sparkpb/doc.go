// Package sparkpb holds the Spark Connect messages. All but this file is written by generate.py.
package sparkpb
