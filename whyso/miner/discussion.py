"""A thread laid out for the miner: its sentences in reading order, each knowing its place."""

from dataclasses import dataclass

from whyso.records import Post, Quote, Thread


@dataclass(frozen=True)
class Sentence:
    quote: Quote
    post: Post
    post_index: int
    index_in_post: int
    paragraph: int  # counted over the whole thread
    answers: str  # the quoted text that stands above it in its post


class Discussion:
    """Replies on the diff follow the comment that they answer, as they do on the page."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.opener = thread.posts[0].author if thread.posts else ""
        place = {post.id: index for index, post in enumerate(thread.posts)}
        self.posts = sorted(
            (post for post in thread.posts if post.sentences),
            key=lambda post: place.get(post.reply_to or post.id, place[post.id]),
        )
        self.sentences: list[Sentence] = []
        paragraph = 0
        for post_index, post in enumerate(self.posts):
            quoted, answers, previous_end = list(reversed(post.quoted)), "", 0
            for index, (start, end) in enumerate(post.sentences):
                paragraph += index == 0 or "\n" in post.text[previous_end:start]
                above = []
                while quoted and quoted[-1][0] < start:
                    above.append(post.text[slice(*quoted.pop())])
                answers, previous_end = " ".join(above) or answers, end
                quote = thread.quote(post, (start, end))
                self.sentences.append(Sentence(quote, post, post_index, index, paragraph, answers))

    def __len__(self) -> int:
        return len(self.sentences)
